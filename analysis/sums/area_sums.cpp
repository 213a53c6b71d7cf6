#include "analysis/sums/area_sums.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <numbers>

#include "data/field/derived.h"

namespace fluxscope {
namespace {

using nlohmann::json;

constexpr size_t valuesPerRead = size_t{8} << 20;
// Beyond this much reading outside the steps that were asked for, the domain comes from a sample.
constexpr size_t surveyValues = size_t{1} << 28;
constexpr size_t leastSurveySteps = 24;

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
    explicit Pass(SumRequest request) : request_(std::move(request)), bounds_(request_.covers->bounds()) {
        // Whole blocks of the storage where memory allows, so that none is decoded twice.
        const FieldInfo& info = request_.fields[0]->info();
        const size_t perBand =
            static_cast<size_t>(std::min(info.block.rows, bounds_.j.count)) * bounds_.i.count;
        const int steps = std::clamp<size_t>(2 * valuesPerRead / perBand, 1, info.block.steps);
        const size_t bands = std::max<size_t>(valuesPerRead / (perBand * steps), 1);
        bands_ = alignedRuns(bounds_.j, std::min<size_t>(bands * info.block.rows, info.grid->ny()));

        const auto [first, count] = request_.steps;
        runs_ = alignedRuns({first, count}, steps);
        if (request_.partLimit == 0)
            request_.partLimit =
                partsFor(bytesRead(), runs_.size(), request_.findDomain ? bounds_.size() / 6.0 : 1);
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
            bytes += bytesToRead(request_.fields[0]->info(), {run, {}, bounds_.j, bounds_.i});
        return bytes * request_.fields.size();
    }

    json run(int part, const Progress& progress) const {
        const auto runs = shareOf(runs_, part, partCount());
        const size_t regions = request_.covers->count();
        const size_t fields = request_.fields.size();
        std::vector<int8_t> seen(request_.findDomain ? bounds_.size() : 0);
        std::vector<float> buffer;
        std::vector<double> numbers;
        double reads = 0;
        for (const IndexRange run : runs) {
            std::vector<MapSums> sums(run.count * fields * regions);
            for (const IndexRange band : bands_) {
                progress.advanceTo(reads++ / (runs.size() * bands_.size()));
                const Box box{run, {}, band, bounds_.i};
                buffer.resize(std::max(buffer.size(), box.size()));
                for (size_t field = 0; field < fields; ++field) {
                    readAtDepth(*request_.fields[field], box, request_.depth,
                                std::span(buffer).first(box.size()));
                    int8_t* const marks =
                        field == 0 && !seen.empty()
                            ? &seen[static_cast<size_t>(band.first - bounds_.j.first) * box.i.count]
                            : nullptr;
                    for (size_t step = 0; step < run.count; ++step)
                        request_.covers->add(&buffer[step * box.j.count * box.i.count], box,
                                             &sums[(step * fields + field) * regions], marks);
                }
            }
            for (const MapSums& step : sums)
                numbers.insert(numbers.end(), {step.areaM2, step.positive, step.negative});
        }
        return {{"sums", numbers}, {"seen", packFlags(std::move(seen))}};
    }

    AreaSums merge(std::span<const json> parts) const {
        AreaSums result = {.fieldCount = request_.fields.size(), .regionCount = request_.covers->count()};
        std::string seen;
        for (const json& part : parts) {
            const auto numbers = part.at("sums").get<std::vector<double>>();
            for (size_t k = 0; k < numbers.size(); k += 3) {
                result.all.push_back({numbers[k], numbers[k + 1], numbers[k + 2]});
            }
            const auto& own = part.at("seen").get_ref<const std::string&>();
            seen.resize(own.size());
            std::ranges::transform(seen, own, seen.begin(), std::bit_or());
        }
        const size_t perStep = result.fieldCount * result.regionCount;
        result.stepsSurveyed = result.all.size() / perStep;
        result.all.resize(request_.steps.count * perStep);  // their runs come first
        result.domainsM2.resize(result.regionCount);
        const std::vector<float> stated =
            request_.statedDomain ? valuesIn(*request_.statedDomain, bounds_) : std::vector<float>();
        const auto isIn = [&](size_t cell) {
            return flagAt(seen, cell) || (!stated.empty() && !std::isnan(stated[cell]));
        };
        request_.covers->forRuns(bounds_, [&](size_t region, size_t row, IndexRange columns,
                                              const double* areasM2) {
            const size_t first = (row - bounds_.j.first) * bounds_.i.count + columns.first - bounds_.i.first;
            for (int k = 0; k < columns.count && request_.findDomain; ++k)
                result.domainsM2[region] += isIn(first + k) ? areasM2[k] : 0;
        });
        bool hasValues = false;
        for (size_t k = 0; k < result.all.size(); ++k)
            hasValues |= k % perStep < result.regionCount && result.all[k].areaM2 > 0;
        if (!hasValues) throwAllMissing(request_.fields[0]->info(), *request_.covers);
        return result;
    }

private:
    SumRequest request_;
    Box bounds_;
    std::vector<IndexRange> bands_;  // of rows
    std::vector<IndexRange> runs_;   // of steps
};

}  // namespace

void throwAllMissing(const FieldInfo& field, const Covers& covers) {
    throw Error("every value of " + field.name + " is missing" +
                    (covers.isWholeGrid() ? "" : " in this region") + " at the chosen times",
                "choose another variable, region, depth or time");
}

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
