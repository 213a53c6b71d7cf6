#include "analysis/library/pairing.h"

#include "data/align/time_means.h"
#include "data/core/progress.h"
#include "data/device/errand.h"
#include "data/field/derived.h"
#include "data/grid/sphere.h"

namespace fluxscope {

void Pairing::Sums::add(const Sums& more) {
    count += more.count;
    seconds += more.seconds;
    for (size_t n = 0; n < 3; ++n)
        place[n] += more.place[n], values[n] += more.values[n], counts[n] += more.counts[n];
}

// The step that holds it, or else the nearest within reach. A model's calendar is met by the date.
std::optional<int> Pairing::stepOf(double seconds) const {
    const FieldInfo& info = field_->info();
    if (!info.time) return 0;
    const std::vector<TimeStep>& steps = info.time->steps;
    const Calendar calendar = info.time->calendar;
    if (const bool repeats = repeatsYearly(info); repeats || calendar > Calendar::Julian) {
        const double months = toMonths(Calendar::Standard, seconds),
                     first = toMonths(calendar, steps[0].begin);
        seconds = fromMonths(calendar, repeats ? months - 12 * std::floor((months - first) / 12) : months);
    }
    const int after = std::ranges::upper_bound(steps, seconds, {}, &TimeStep::begin) - steps.begin();
    const double past = after > 0 ? seconds - steps[after - 1].end : INFINITY;
    const double early = after < std::ssize(steps) ? steps[after].begin - seconds : INFINITY;
    if (past < 0 || (past <= early && past <= reach_.seconds &&
                     (past > 0 || reach_.seconds > 0 || steps[after - 1].durationSeconds() == 0)))
        return after - 1;
    return early <= reach_.seconds ? std::optional(after) : std::nullopt;
}

void Pairing::add(const Observation& observation) {
    const FieldInfo& info = field_->info();
    const std::optional<int> step = stepOf(observation.seconds);
    const double depthM = std::isnan(observation.depthM) ? 0 : observation.depthM;
    const std::vector<double> surface = {0, reach_.topM};
    const std::vector<double>& edges = info.depth ? info.depth->edgesM : surface;
    if (!step) return void(++unpaired[0]);
    if (depthM > edges.back() || depthM < edges.front() - reach_.topM - (edges.front() == 0 ? INFINITY : 0))
        return void(++unpaired[1]);
    const std::optional<size_t> cell = info.grid->cellAt(observation.place);
    if (!cell) return void(++unpaired[2]);
    const int level = std::upper_bound(edges.begin() + 1, edges.end() - 1, depthM) - edges.begin() - 1;
    const auto [x, y, z] = sphere::toVector(observation.place);
    Sums own = {1, observation.seconds, {x, y, z}};
    for (size_t n = 0; n < 3; ++n) {
        if (!std::isnan(observation.values[n])) own.values[n] = observation.values[n], own.counts[n] = 1;
    }
    sums_[{*step, level, *cell, observation.platform}].add(own);
}

// Columns may lie beyond the grid's ends, where it wraps.
IndexRange Pairing::reachAround(size_t cell, bool isAlongRows) const {
    const Grid& grid = *field_->info().grid;
    const int i = static_cast<int>(cell % grid.nx()), j = static_cast<int>(cell / grid.nx());
    const int own = isAlongRows ? i : j, size = isAlongRows ? grid.nx() : grid.ny();
    if (reach_.distanceM == 0 || grid.kind() == Grid::Kind::Triangular) return {own, 1};
    const double halfM = sphere::distanceM(
        centreOf(grid, cell), grid.position({i + (isAlongRows ? 0.49 : 0), j + (isAlongRows ? 0 : 0.49)}));
    const int span = static_cast<int>(std::fmin(std::ceil(reach_.distanceM / (2 * halfM)) + 1, size));
    if (isAlongRows && grid.wraps()) return {own - span, 2 * span + 1};
    return {std::max(own - span, 0), std::min(own + span + 1, size) - std::max(own - span, 0)};
}

std::optional<size_t> Pairing::cellWithValue(size_t own, const Sums& sums, const Box& box,
                                             std::span<const float> values) const {
    const Grid& grid = *field_->info().grid;
    const size_t nx = grid.nx(), first = box.j.first * nx;
    if (!std::isnan(values[own - first])) return own;
    const LonLat place = sphere::toLonLat({sums.place[0], sums.place[1], sums.place[2]});
    std::optional<size_t> nearest;
    double least = reach_.distanceM;
    const IndexRange rows = reachAround(own, false), columns = reachAround(own, true);
    for (int j = rows.first; j < rows.end(); ++j) {
        for (int i = columns.first; i < columns.end(); ++i) {
            const size_t cell = j * nx + (i + 2 * nx) % nx;
            const double distance =
                std::isnan(values[cell - first]) ? INFINITY : sphere::distanceM(place, centreOf(grid, cell));
            if (distance <= least) least = distance, nearest = cell;
        }
    }
    return nearest;
}

std::vector<Pair> Pairing::pairs(const FieldPtr& other, bool keepsPlatformsApart) {
    const size_t nx = field_->info().grid->nx();
    std::vector<Pair> all;
    for (auto begin = sums_.begin(), end = begin; begin != sums_.end(); begin = end) {
        Progress{currentErrand.stop}.throwIfCancelled();
        const int step = std::get<0>(begin->first), level = std::get<1>(begin->first);
        end = sums_.lower_bound({step, level + 1, 0, 0});
        int south = INT_MAX, north = 0;
        for (auto each = begin; each != end; ++each) {
            const IndexRange rows = reachAround(std::get<2>(each->first), false);
            south = std::min(south, rows.first), north = std::max(north, rows.end());
        }
        const Box box = {{step, 1}, {level, 1}, {south, north - south}, {0, static_cast<int>(nx)}};
        const std::vector<float> values = valuesIn(*field_, box);
        const std::vector<float> others =
            other ? valuesIn(*other, {box.step, {}, box.j, box.i}) : std::vector<float>();
        std::map<std::pair<size_t, int>, std::pair<Sums, int>> gathered;
        for (auto each = begin; each != end; ++each) {
            const int platform = std::get<3>(each->first);
            const std::optional<size_t> cell =
                cellWithValue(std::get<2>(each->first), each->second, box, values);
            if (!cell)
                unpaired[2] += static_cast<size_t>(each->second.count);
            else
                gathered.try_emplace({*cell, keepsPlatformsApart ? platform : 0}, Sums(), platform)
                    .first->second.first.add(each->second);
        }
        for (const auto& [key, found] : gathered) {
            const auto& [sums, platform] = found;
            const size_t at = key.first - south * nx;
            all.push_back({step,
                           level,
                           key.first,
                           platform,
                           sums.count,
                           sums.seconds / sums.count,
                           {sums.values[0] / sums.counts[0], sums.values[1] / sums.counts[1],
                            sums.values[2] / sums.counts[2]},
                           values[at],
                           other ? others[at] : NAN});
        }
    }
    return all;
}

}  // namespace fluxscope
