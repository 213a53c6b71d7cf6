#include "analysis/chemistry/air_sea_flux.h"

#include "analysis/inputs/inputs.h"
#include "analysis/operation/spread.h"
#include "data/align/time_means.h"
#include "data/field/derived.h"
#include "data/field/layers.h"
#include "data/ssh/wire.h"

namespace fluxscope {
namespace {

// What is summed, after the flux by each transfer velocity.
enum Term : size_t {
    Velocity = transferVelocities.size(),
    Pco2Error,
    Sea,
    FirstLoss,
    TermCount = FirstLoss + 6
};

}  // namespace

FieldPtr windTermsField(const FieldPtr& speed, const FieldPtr& variance, bool isRayleigh) {
    FieldInfo info = speed->info();
    info.depth = nominalLevels(windTermCount);
    return derivedField(info, [=](const Box& box, std::span<float> values) {
        if (box.level.count != windTermCount) throw Error("the wind's terms are read together");
        for (int step = 0; step < box.step.count; ++step) {
            const Box map = {{box.step.first + step, 1}, {}, box.j, box.i};
            const Stack read(variance ? std::vector{speed, variance} : std::vector{speed}, map);
            std::array<float*, windTermCount> terms{};
            for (size_t k = 0; k < terms.size(); ++k)
                terms[k] = &values[(step * terms.size() + k) * map.size()];
            windTermsOf(read.each[0], variance ? read.each[1] : nullptr, isRayleigh, terms.data(),
                        map.size());
        }
    });
}

AirSeaFlux::AirSeaFlux(FluxInputs inputs, CoversPtr covers)
    : inputs_(std::move(inputs)), covers_(std::move(covers)), seen_(inputs_.sea->info().grid->cellCount()) {}

void AirSeaFlux::read(const Box& box, std::span<float> values) {
    const size_t perStep = box.size() / box.step.count;
    for (int step = 0; step < box.step.count; ++step) {
        readStep({{box.step.first + step, 1}, {}, box.j, box.i}, &values[step * perStep],
                 inputs_.pco2Error ? &values[box.size() + step * perStep] : nullptr);
    }
}

void AirSeaFlux::readStep(const Box& box, float* flux, float* error) {
    const FluxInputs& in = inputs_;
    const Stack maps(std::array{in.sea, in.air, in.pressure, in.temperature, in.salinity, in.ice}, box);
    const auto wind = std::make_unique_for_overwrite<float[]>(windTermCount * box.size());
    in.wind->read({box.step, {0, windTermCount}, box.j, box.i}, {wind.get(), windTermCount * box.size()});
    if (error) in.pco2Error->read(box, {error, box.size()});

    const size_t width = box.i.count;
    const size_t regions = covers_->count();
    Sums sums(TermCount * regions);
    std::vector<int8_t> seen(box.size());
    std::vector<float> rows((Sea + 1) * width);
    const auto rowOf = [&](size_t term) { return &rows[term * width]; };
    for (size_t j = 0, first = 0; j < box.j.count; ++j, first += width) {
        const auto input = [&](size_t k) {
            return k < maps.each.size() ? maps.each[k] + first
                                        : &wind[(k - maps.each.size()) * box.size() + first];
        };
        ExchangeCells cells = {input(0),
                               input(1),
                               input(2),
                               input(3),
                               input(4),
                               input(5),
                               {input(6), input(7), input(8), input(9), input(10)},
                               in.seaIsFugacity,
                               in.airIsMoleFraction,
                               {},
                               in.transferVelocity,
                               rowOf(Velocity),
                               rowOf(Pco2Error)};
        for (size_t k = 0; k < cells.fluxes.size(); ++k)
            cells.fluxes[k] = k == in.transferVelocity ? flux + first : rowOf(k);
        exchangeAt(cells, width);

        const Box row = {{}, {}, {static_cast<int>(box.j.first + j), 1}, box.i};
        const auto add = [&](size_t term, const float* values, int8_t* marks = nullptr) {
            covers_->add(values, row, &sums[term * regions], marks);
        };
        for (size_t k = 0; k < cells.fluxes.size(); ++k) add(k, cells.fluxes[k]);
        add(Velocity, cells.velocity);
        add(Sea, cells.sea, &seen[first]);
        for (size_t i = 0; i < width && error; ++i) error[first + i] *= cells.fluxPerMicroatm[i];
        if (error) add(Pco2Error, error + first);
        bool hasLosses = false;
        for (size_t region = 0; region < regions; ++region)
            hasLosses |= sums[Sea * regions + region].areaM2 != sums[Velocity * regions + region].areaM2;
        for (size_t loss = 0; FirstLoss + loss < TermCount && hasLosses; ++loss) {
            for (size_t i = 0; i < width; ++i)
                rowOf(Sea)[i] = std::isnan(input(1 + loss)[i]) ? cells.sea[i] : NAN;
            add(FirstLoss + loss, rowOf(Sea));
        }
    }
    const size_t nx = in.sea->info().grid->nx();
    const std::scoped_lock lock(mutex_);
    sums_[{box.step.first, box.j.first, box.i.first}] = std::move(sums);
    for (size_t j = 0; j < box.j.count; ++j) {
        int8_t* const all = &seen_[(box.j.first + j) * nx + box.i.first];
        std::transform(all, all + width, &seen[j * width], all, std::bit_or());
    }
}

Message AirSeaFlux::handOver() {
    const std::scoped_lock lock(mutex_);
    Message boxes = Message::array();
    for (const auto& [place, sums] : std::exchange(sums_, {}))
        boxes.push_back({place, binaryOf(std::as_bytes(std::span(sums)))});
    return {boxes, packSamples(std::as_bytes(std::span(seen_)), 1)};
}

void AirSeaFlux::takeOver(const Message& sums) {
    std::vector<int8_t> seen(seen_.size());
    unpackSamples(bytesIn(sums.at(1)), 1, std::as_writable_bytes(std::span(seen)));
    const std::scoped_lock lock(mutex_);
    for (const Message& box : sums.at(0)) sums_[box.at(0)] = sumsFrom<MapSums>(bytesIn(box.at(1)));
    std::ranges::transform(seen_, seen, seen_.begin(), std::bit_or());
}

std::vector<FluxTotals> AirSeaFlux::totals() const {
    const FieldInfo& info = inputs_.sea->info();
    const Blend steps = byDuration(info, StepRange{0, info.stepCount()});
    double seconds = 0;
    for (const WeightedStep step : steps) seconds += step.weight;
    std::vector<FluxTotals> all(covers_->count());
    const std::scoped_lock lock(mutex_);
    for (size_t region = 0; FluxTotals& totals : all) {
        for (const auto& [place, sums] : sums_) {
            const double share = steps[place[0]].weight / seconds;
            const auto of = [&](size_t term) { return sums[term * all.size() + region]; };
            const auto total = [&](size_t term) { return share * (of(term).positive + of(term).negative); };
            for (size_t k = 0; k < totals.fluxTimesM2.size(); ++k) totals.fluxTimesM2[k] += total(k);
            for (size_t k = 0; k < totals.lostM2.size(); ++k)
                totals.lostM2[k] += share * of(FirstLoss + k).areaM2;
            totals.errorTimesM2 += total(Pco2Error);
            totals.velocityCmPerHour += total(Velocity);
            totals.areaM2 += share * of(Velocity).areaM2;
            totals.seaM2 += share * of(Sea).areaM2;
        }
        totals.velocityCmPerHour /= totals.areaM2;
        ++region;
    }
    covers_->forRuns(covers_->bounds(), [&](size_t region, size_t row, IndexRange columns,
                                            const double* areasM2) {
        for (int k = 0; k < columns.count; ++k)
            all[region].domainM2 += seen_[row * info.grid->nx() + columns.first + k] != 0 ? areasM2[k] : 0;
    });
    return all;
}

}  // namespace fluxscope
