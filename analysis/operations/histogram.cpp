// How the values of a variable are shared out over area or volume.
#include <numeric>

#include "analysis/operation/parameters.h"
#include "analysis/sums/area_sums.h"
#include "analysis/sums/bands.h"
#include "analysis/water/carbon.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/field/derived.h"
#include "data/field/layers.h"

namespace fluxscope {
namespace {

struct Histogram {
    FieldPtr field;   // on its stored levels
    FieldPtr edgesM;  // null for a map
    Covers covers;
    double low = 0;
    double high = 0;
    int bins = 0;

    // Calls visit(value, area or volume) for each cell that has a value.
    template <class Visit>
    void forValues(int step, int level, const Visit& visit) const {
        if (currentErrand.stop.stop_requested()) throw Cancelled();
        const Box box = {{step, 1}, {level, 1}, covers.bounds().j, covers.bounds().i};
        const std::vector<float> values = valuesIn(*field, box);
        const std::vector<float> edges =
            edgesM ? valuesIn(*edgesM, {box.step, {level, 2}, box.j, box.i}) : std::vector<float>();
        covers.forRuns(box, [&](size_t, size_t row, IndexRange columns, const double* areasM2) {
            for (size_t k = 0, n = (row - box.j.first) * box.i.count + columns.first - box.i.first;
                 k < columns.count; ++k, ++n) {
                const double weight = areasM2[k] * (edgesM ? edges[values.size() + n] - edges[n] : 1);
                if (!std::isnan(values[n] + weight)) visit(values[n], weight);
            }
        });
    }

    // In round numbers, from a few of the steps.
    void chooseRange() {
        const FieldInfo& info = field->info();
        const int steps = std::min(info.stepCount(), 7);
        std::vector<float> least(steps * info.levelCount(), INFINITY), most(least.size(), -INFINITY);
        forEachRead(info, least.size(), covers.bounds(), [&](int n) {
            forValues((info.stepCount() - 1) * (n % steps) / std::max(steps - 1, 1), n / steps,
                      [&](float value, double) {
                          least[n] = std::min(least[n], value);
                          most[n] = std::max(most[n], value);
                      });
        });
        low = std::ranges::min(least);
        high = std::ranges::max(most);
        if (low > high) throwAllMissing(info, covers);
        const double rough = (high > low ? high - low : std::max(std::abs(high), 1.0)) / bins;
        const double unit = std::pow(10, std::floor(std::log10(rough)));
        const double width = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : rough > unit ? 2 : 1);
        low = std::floor(low / width) * width;
        bins = static_cast<int>((high - low) / width) + 1;
        high = low + bins * width;
    }

    // What lies below, each bin, and what lies above.
    Numbers ofStep(int step) const {
        std::vector<Numbers> levels(field->info().levelCount(), Numbers(bins + 2));
        const double perBin = bins / (high - low);
        forEachRead(field->info(), levels.size(), covers.bounds(), [&](int level) {
            forValues(step, level, [&](float value, double weight) {
                levels[level][value < low ? 0
                              : value > high
                                  ? bins + 1
                                  : std::min(static_cast<int>((value - low) * perBin) + 1, bins)] += weight;
            });
        });
        for (const Numbers& level : std::span(levels).subspan(1))
            std::ranges::transform(level, levels[0], levels[0].begin(), std::plus());
        return levels[0];
    }

    Result finish(const std::vector<Numbers>& means) const {
        const FieldInfo& info = field->info();
        const Numbers& weights = means[0];
        const double total = std::reduce(weights.begin(), weights.end());
        if (total == 0) throwAllMissing(info, covers);
        Result result = {
            .table = {{"from", "to", "units", "share", edgesM ? "volume_km3" : "area_km2"}},
            .notes = info.assumptions,
            .plot = {Plot::Kind::Histogram, "from", {"share"}, "", "to", titleText(info), info.units}};
        const auto edge = [&](int k) {
            return k < 0 || k > bins ? NAN
                                     : *parseNumber(numberText(std::lerp(low, high, 1.0 * k / bins), 12));
        };
        for (int bin = 0; bin < bins + 2; ++bin) {
            if (weights[bin] > 0 || (bin > 0 && bin <= bins))
                result.table.rows.push_back({edge(bin - 1), edge(bin), info.units, weights[bin] / total,
                                             weights[bin] / (edgesM ? 1e9 : 1e6)});
        }
        if (info.time) result.notes.push_back("It is of " + spanText(info) + ".");
        return result;
    }
};

Plan planHistogram(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = chosenLevels(*source, arguments);
    const FieldInfo& info = field->info();
    const auto histogram = std::make_shared<Histogram>(
        storedLevels(field), info.levelCount() > 1 ? edgesOf(*source, field) : nullptr,
        Covers(info, asOneRegion(arguments)));
    histogram->bins = static_cast<int>(arguments.number("bins"));
    if (arguments.has("range")) {
        const std::vector<double> range = parseNumbers(arguments.text("range"));
        if (range.size() != 2 || !(range[0] < range[1]) || !std::isfinite(range[1] - range[0]))
            throw Error("--range cannot be '" + arguments.text("range") + "'", "give LOW,HIGH");
        std::tie(histogram->low, histogram->high) = std::tie(range[0], range[1]);
    } else {
        histogram->chooseRange();
    }
    return planStepMeans(groupsBy("all", info).groups, std::bind_front(&Histogram::ofStep, histogram),
                         std::bind_front(&Histogram::finish, histogram), bytesToRead({&field, 1}));
}

const Registration registration({
    .name = "histogram",
    .summary = "The share of a region's area, or of its volume, in each range of values",
    .parameters = {variableParameter(),
                   {.name = "bins",
                    .type = Parameter::Type::Integer,
                    .help = "How many ranges; without --range, about that many round ones",
                    .fallback = "50",
                    .least = 1,
                    .most = 10'000},
                   {.name = "range", .help = "LOW,HIGH. Values beyond get a row of their own"},
                   meanTimeParameter(),
                   allDepthsParameter(),
                   regionParameter()},
    .plan = planHistogram,
});

}  // namespace
}  // namespace fluxscope
