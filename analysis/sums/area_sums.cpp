#include "analysis/sums/area_sums.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <numbers>

#include "data/core/text.h"

namespace fluxscope {
namespace {

using nlohmann::json;

constexpr size_t valuesPerRead = size_t{8} << 20;
// Beyond this much reading outside the steps that were asked for, the domain comes from a sample.
constexpr size_t surveyValues = size_t{1} << 28;
constexpr size_t leastSurveySteps = 24;

// The smallest box of cells that holds the region, and the area of each that lies within it.
struct Weights {
    IndexRange j;
    IndexRange i;
    std::vector<double> areasM2;
};

Weights weightsOf(const FieldInfo& field, const std::optional<GeoBox>& region) {
    const Grid& grid = *field.grid;
    const std::span<const double> areas = grid.cellAreasM2();
    if (!region) return {{0, grid.ny()}, {0, grid.nx()}, {areas.begin(), areas.end()}};

    const std::vector<double> fractions = grid.coveredFractions(*region);
    const size_t nx = grid.nx();
    int west = grid.nx(), east = -1, south = grid.ny(), north = -1;
    for (int j = 0; j < grid.ny(); ++j) {
        for (int i = 0; i < nx; ++i) {
            if (fractions[j * nx + i] == 0) continue;
            west = std::min(west, i);
            east = std::max(east, i);
            south = std::min(south, j);
            north = j;
        }
    }
    if (east < 0) {
        const GeoBox box = grid.extent();
        throw Error("the region lies outside the grid of " + field.name,
                    "choose one within " + join(std::array{numberText(box.west, 6), numberText(box.south, 6),
                                                           numberText(box.east, 6), numberText(box.north, 6)},
                                                ","));
    }
    Weights weights{{south, north - south + 1}, {west, east - west + 1}};
    for (size_t j = south; j <= north; ++j) {
        for (size_t i = west; i <= east; ++i)
            weights.areasM2.push_back(areas[j * nx + i] * fractions[j * nx + i]);
    }
    return weights;
}

// Six flags, each all zeros or all ones, to a printable character, so that any executor can carry them.
std::string packFlags(std::vector<int8_t> flags) {
    std::string text((flags.size() + 5) / 6, '@');
    flags.resize(6 * text.size());
    for (const int8_t* six = flags.data(); char& letter : text) {
        letter |= (six[0] & 1) | (six[1] & 2) | (six[2] & 4) | (six[3] & 8) | (six[4] & 16) | (six[5] & 32);
        six += 6;
    }
    return text;
}

bool flagAt(const std::string& packed, size_t k) { return (packed[k / 6] >> (k % 6) & 1) != 0; }

// Thins the runs to about `wanted`. Steps of the golden ratio keep clear of any season or other cycle.
std::vector<IndexRange> scattered(const std::vector<IndexRange>& runs, size_t wanted) {
    std::vector<IndexRange> kept;
    for (size_t k = 0; k < runs.size(); ++k) {
        if (std::fmod(k * std::numbers::phi, 1) * runs.size() < wanted) kept.push_back(runs[k]);
    }
    return kept;
}

class Pass {
public:
    explicit Pass(SumRequest request)
        : request_(std::move(request)), weights_(weightsOf(request_.field->info(), request_.region)) {
        // Whole blocks of the storage where memory allows, so that none is decoded twice.
        const FieldInfo& info = request_.field->info();
        const size_t perBand =
            static_cast<size_t>(std::min(info.block.rows, weights_.j.count)) * weights_.i.count;
        const int steps = std::clamp<size_t>(2 * valuesPerRead / perBand, 1, info.block.steps);
        const size_t bands = std::max<size_t>(valuesPerRead / (perBand * steps), 1);
        bands_ = alignedRuns(weights_.j, std::min<size_t>(bands * info.block.rows, info.grid->ny()));

        const auto [first, count] = request_.steps;
        runs_ = alignedRuns({first, count}, steps);
        if (!request_.findDomain) return;
        std::vector<IndexRange> others = alignedRuns({0, first}, steps);
        std::ranges::copy(alignedRuns({first + count, info.stepCount() - first - count}, steps),
                          std::back_inserter(others));
        const size_t affordable = std::max(surveyValues / info.grid->cellCount(), leastSurveySteps);
        std::ranges::copy(scattered(others, (affordable + steps - 1) / steps), std::back_inserter(runs_));
    }

    int partCount() const { return std::min<size_t>(runs_.size(), request_.partLimit); }

    double bytesRead() const {
        double bytes = 0;
        for (const IndexRange run : runs_)
            bytes += bytesToRead(request_.field->info(), {run, {}, weights_.j, weights_.i});
        return bytes;
    }

    json run(int part, const Progress& progress) const {
        const auto runs = shareOf(runs_, part, partCount());
        const size_t width = weights_.i.count;
        std::vector<int8_t> seen(weights_.areasM2.size());
        std::vector<float> buffer;
        std::vector<double> numbers;
        double reads = 0;
        for (const IndexRange run : runs) {
            std::vector<MapSums> sums(run.count);
            for (const IndexRange band : bands_) {
                progress.advanceTo(reads++ / (runs.size() * bands_.size()));
                const Box box{run, {}, band, weights_.i};
                buffer.resize(std::max(buffer.size(), box.size()));
                const auto values = std::span(buffer).first(box.size());
                readAtDepth(*request_.field, box, request_.depth, values);
                for (size_t row = 0; row * width < values.size(); ++row) {
                    const size_t cell = (band.first - weights_.j.first + row % band.count) * width;
                    addRow(values.subspan(row * width, width), &weights_.areasM2[cell], &seen[cell],
                           sums[row / band.count]);
                }
            }
            for (const MapSums& step : sums)
                numbers.insert(numbers.end(), {step.areaM2, step.positive, step.negative});
        }
        return {{"sums", numbers}, {"seen", request_.findDomain ? packFlags(std::move(seen)) : ""}};
    }

    AreaSums merge(std::span<const json> parts) const {
        AreaSums result;
        std::string seen;
        for (const json& part : parts) {
            const auto numbers = part.at("sums").get<std::vector<double>>();
            for (size_t k = 0; k < numbers.size(); k += 3) {
                result.steps.push_back({numbers[k], numbers[k + 1], numbers[k + 2]});
            }
            const auto& own = part.at("seen").get_ref<const std::string&>();
            seen.resize(own.size());
            std::ranges::transform(seen, own, seen.begin(), std::bit_or());
        }
        result.stepsSurveyed = result.steps.size();
        result.steps.resize(request_.steps.count);  // their runs come first
        for (size_t cell = 0; cell < weights_.areasM2.size() && request_.findDomain; ++cell) {
            if (flagAt(seen, cell)) result.domainM2 += weights_.areasM2[cell];
        }
        if (std::ranges::none_of(result.steps, [](const MapSums& step) { return step.areaM2 > 0; })) {
            throw Error("every value of " + request_.field->info().name + " is missing" +
                            (request_.region ? " in this region" : "") + " at the chosen times",
                        "choose another variable, region, depth or time");
        }
        return result;
    }

private:
    SumRequest request_;
    Weights weights_;
    std::vector<IndexRange> bands_;  // of rows
    std::vector<IndexRange> runs_;   // of steps
};

}  // namespace

Plan planAreaSums(const SumRequest& request, std::function<Result(const AreaSums&)> finish) {
    const auto pass = std::make_shared<const Pass>(request);
    return {pass->partCount(),
            [pass](int part, const Progress& progress) { return pass->run(part, progress); },
            [pass, finish = std::move(finish)](std::span<const json> parts) {
                return finish(pass->merge(parts));
            },
            pass->bytesRead()};
}

}  // namespace fluxscope
