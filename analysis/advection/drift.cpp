#include "analysis/advection/drift.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "data/field/derived.h"
#include "data/grid/make_grid.h"

namespace fluxscope {
namespace {

// The cells around the particles that are still adrift; empty if none is.
FlowWindow occupiedBy(const std::vector<Drift::Position>& positions) {
    double left = INFINITY, right = -INFINITY, low = INFINITY, high = -INFINITY;
    for (const auto& [at, depthM, adrift] : positions) {
        if (!adrift) continue;
        left = std::min(left, at.i);
        right = std::max(right, at.i);
        low = std::min(low, at.j);
        high = std::max(high, at.j);
    }
    if (left > right) return {};
    const auto cell = [](double at) { return static_cast<int>(std::floor(at)); };
    return {cell(left), cell(low), cell(right) - cell(left) + 2, cell(high) - cell(low) + 2};
}

// All of them if particles can rise and sink; else those around their depths.
std::vector<int> levelsNeeded(const Currents& currents, std::span<const Drift::Position> starts,
                              bool diffuses) {
    const FieldInfo& info = currents.east->info();
    int first = 0;
    int last = info.levelCount() - 1;
    if (info.depth && !currents.up && !diffuses && !starts.empty()) {
        const std::vector<double>& depths = info.depth->depthsM;
        const auto [top, bottom] = std::ranges::minmax(starts, {}, &Drift::Position::depthM);
        first = std::max<int>(std::ranges::upper_bound(depths, top.depthM) - depths.begin() - 1, 0);
        last = std::min<int>(std::ranges::lower_bound(depths, bottom.depthM) - depths.begin(), last);
    }
    std::vector<int> levels(last - first + 1);
    std::iota(levels.begin(), levels.end(), first);
    return levels;
}

// Even moves within this reach have the variance of the diffusion, 2 K t.
float reachOfWalk(double diffusivity, double seconds) {
    return static_cast<float>(std::sqrt(6 * diffusivity * std::abs(seconds)));
}

}  // namespace

const Currents& currentsOf(const Source& source) {
    if (source.currents) return *source.currents;
    for (const SkippedVariable& skipped : source.skipped) {
        if (skipped.name == "current_east" || source.fields.empty())
            source.field(skipped.name);  // throws, with the reason
    }
    throw Error(
        "no currents were recognised in " + source.files.front(),
        "name them with --set VAR.standard_name=sea_water_x_velocity and sea_water_y_velocity if they run "
        "along the grid, or else eastward_sea_water_velocity and northward_sea_water_velocity");
}

double defaultStepSeconds(const Grid& grid) { return std::clamp(typicalCellSideM(grid) / 2, 1.0, 3600.0); }

Currents onRowsAndColumns(const Currents& currents) {
    const Grid& mesh = *currents.east->info().grid;
    if (mesh.kind() != Grid::Kind::Triangular) return currents;
    constexpr double mostCells = 2048;
    const GeoBox box = mesh.extent();
    const double side = typicalCellSideM(mesh) / 2 / earthRadiusM / radiansPerDegree;
    const auto centres = [&](double first, double span, double step) {
        std::vector<double> values(static_cast<size_t>(std::clamp(span / step, 2.0, mostCells)));
        for (size_t n = 0; n < values.size(); ++n) values[n] = first + span * (n + 0.5) / values.size();
        return values;
    };
    const std::vector<double> lon = centres(box.west, box.widthDegrees(),
                                            side / std::cos((box.south + box.north) / 2 * radiansPerDegree));
    const std::vector<double> lat = centres(box.south, box.north - box.south, side);
    const auto grid =
        makeRectilinearGrid({static_cast<int>(lon.size()), static_cast<int>(lat.size()), lon, lat}).grid;
    return {onGrid(currents.east, grid), onGrid(currents.north, grid),
            currents.up ? onGrid(currents.up, grid) : nullptr};
}

Drift::Drift(Currents currents, std::span<const Position> starts, const Settings& settings)
    : currents_(std::move(currents)),
      grid_(*currents_.east->info().grid),
      settings_(settings),
      now_(settings.startSeconds),
      store_(settings.backend, starts),
      levels_(levelsNeeded(currents_, starts, settings.verticalDiffusivity > 0)),
      depthsM_(settings.backend),
      cellsPerMetre_(settings.backend) {
    const std::optional<DepthAxis>& depth = currents_.east->info().depth;
    std::vector<float> depths(levels_.size());
    if (depth)
        std::ranges::transform(levels_, depths.begin(), [&](int level) { return depth->depthsM[level]; });
    depthsM_.assign(depths);
    for (const double lat : {-90, 90}) {
        const auto pole =
            grid_.kind() == Grid::Kind::Rectilinear && grid_.wraps() ? grid_.locate({0, lat}) : std::nullopt;
        if (pole) poles_[pole->j > grid_.ny() / 2.0 - 0.5 ? 1 : 0] = static_cast<float>(pole->j);
    }
}

Drift::Leg Drift::legToward(double seconds) const {
    const std::optional<TimeAxis>& time = currents_.east->info().time;
    if (!time) return {0, 0, seconds};
    const std::vector<TimeStep>& steps = time->steps;
    const int count = static_cast<int>(steps.size());
    const bool forward = seconds > now_;
    const int after =
        static_cast<int>((forward ? std::ranges::upper_bound(steps, now_, {}, &TimeStep::instant)
                                  : std::ranges::lower_bound(steps, now_, {}, &TimeStep::instant)) -
                         steps.begin());
    double end = seconds;
    if (forward && after < count) end = std::min(end, steps[after].instant);
    if (!forward && after > 0) end = std::max(end, steps[after - 1].instant);
    return {std::max(after - 1, 0), std::min(after, count - 1), end};
}

void Drift::chooseWindow(const FlowWindow& occupied) {
    int left = occupied.firstI - margin_;
    int right = occupied.firstI + occupied.nx + margin_;
    const bool nearsPole =
        occupied.firstJ - margin_ <= poles_[0] + 1 || occupied.firstJ + occupied.ny + margin_ >= poles_[1];
    if (grid_.wraps() && (left <= 0 || right >= grid_.nx() || nearsPole))
        std::tie(left, right) = std::pair(0, grid_.nx());
    left = std::max(left, 0);
    const int low = std::max(occupied.firstJ - margin_, 0);
    const FlowWindow window = {left, low, std::min(right, grid_.nx()) - left,
                               std::min(occupied.firstJ + occupied.ny + margin_, grid_.ny()) - low};
    const size_t nodes = static_cast<size_t>(window.nodesPerLevel()) * levels_.size();
    if (2 * nodes * sizeof(Quad) > settings_.budgetBytes || nodes > INT32_MAX) {
        throw Error(
            std::format("the currents that these particles can reach take {} MB, more than the memory budget",
                        2 * nodes * sizeof(Quad) >> 20),
            "start them in a smaller region");
    }
    loaded_.clear();
    flowGrid_.emplace(window, grid_.wraps() && window.nx == grid_.nx(),
                      [&](GridPoint at) { return grid_.position(at); });
    if (settings_.diffusivity == 0 && settings_.verticalDiffusivity == 0) return;
    cellsPerMetre_.assign(flowGrid_->cellsPerMetre());
    const double reachM = reachOfWalk(settings_.diffusivity, settings_.longestStepSeconds);
    widestWalk_ = {};
    for (const Quad& per : flowGrid_->cellsPerMetre()) {
        widestWalk_ = {std::max(widestWalk_[0], reachM * (std::abs(per.x) + std::abs(per.y))),
                       std::max(widestWalk_[1], reachM * (std::abs(per.z) + std::abs(per.w)))};
    }
}

void Drift::load(const Leg& leg, const Progress& progress) {
    std::erase_if(loaded_,
                  [&](const auto& step) { return step.first != leg.before && step.first != leg.after; });
    const FlowWindow& window = flowGrid_->window();
    for (const int step : {leg.before, leg.after}) {
        if (loaded_.contains(step)) continue;
        const auto read = [&](const Field& field, int level, std::span<float> values) {
            field.read({{step, 1}, {level, 1}, {window.firstJ, window.ny}, {window.firstI, window.nx}},
                       values);
        };
        Velocities velocities = {flowGrid_->nodes(currents_, levels_, read, progress)};
        const FieldInfo& info = currents_.east->info();
        if (info.time &&
            std::ranges::none_of(velocities.nodes.span(), [](const Quad& node) { return node.w > 0; }))
            throw Error(
                "the currents have no values at " + timeText(*info.time, info.time->steps[step].instant),
                "fill that step, or keep the run to one side of it");
        for (const Quad& node : velocities.nodes.span()) {
            velocities.fastestI = std::max<double>(velocities.fastestI, std::abs(node.x));
            velocities.fastestJ = std::max<double>(velocities.fastestJ, std::abs(node.y));
        }
        if (settings_.backend == Backend::Cuda)
            velocities.nodes = Array<Quad>(Backend::Cuda, velocities.nodes.span());
        loaded_.emplace(step, std::move(velocities));
    }
}

double Drift::secondsOfRoom(const Leg& leg, double least, const Progress& progress) {
    if (flowGrid_ && flowGrid_->window() == FlowWindow{0, 0, grid_.nx(), grid_.ny()}) {
        load(leg, progress);
        return INFINITY;
    }
    const FlowWindow occupied = occupiedBy(positions());
    if (!flowGrid_) chooseWindow(occupied);
    for (int attempt = 0;; ++attempt) {
        load(leg, progress);
        if (occupied.nx == 0) return INFINITY;
        const FlowWindow& window = flowGrid_->window();
        // A side of the window that is also the grid's is no limit.
        const auto room = [](int first, int count, int windowFirst, int windowCount, int gridCount,
                             double speed) -> double {
            const double before = windowFirst == 0 ? INFINITY : first - windowFirst;
            const double after =
                windowFirst + windowCount == gridCount ? INFINITY : windowFirst + windowCount - first - count;
            return std::min(before, after) / std::max(speed, 1e-30);
        };
        const Velocities& a = loaded_.at(leg.before);
        const Velocities& b = loaded_.at(leg.after);
        const double seconds =
            std::min(room(occupied.firstI, occupied.nx, window.firstI, window.nx, grid_.nx(),
                          std::max(a.fastestI, b.fastestI) + widestWalk_[0] / least),
                     room(occupied.firstJ, occupied.ny, window.firstJ, window.ny, grid_.ny(),
                          std::max(a.fastestJ, b.fastestJ) + widestWalk_[1] / least));
        if (seconds >= least) return seconds;
        if (attempt > 0) margin_ *= 2;
        chooseWindow(occupied);
    }
}

void Drift::prepareFor(double seconds, const Progress& progress) {
    secondsOfRoom(legToward(seconds), settings_.longestStepSeconds, progress);
}

void Drift::advanceTo(double seconds, const Progress& progress) {
    constexpr double mostStepsAtOnce = 64;  // between chances to cancel
    const FieldInfo& info = currents_.east->info();
    while (now_ != seconds) {
        const Leg leg = legToward(seconds);
        const double count = std::ceil(std::abs(leg.end - now_) / settings_.longestStepSeconds);
        const double step = (leg.end - now_) / count;
        Stepping stepping = {.seconds = static_cast<float>(step)};
        double stepsBefore = 0;
        if (leg.before != leg.after) {
            const double origin = info.time->steps[leg.before].instant;
            stepsBefore = (now_ - origin) / step;
            stepping.sharePerStep = static_cast<float>(step / (info.time->steps[leg.after].instant - origin));
        }
        for (int64_t done = 0; done < count; done += stepping.count) {
            progress.throwIfCancelled();
            const double room = secondsOfRoom(leg, std::abs(step), progress) / std::abs(step);
            stepping.count = static_cast<int>(std::min({count - done, room, mostStepsAtOnce}));
            stepping.stepsBefore = static_cast<float>(stepsBefore + done);
            Flow flow = {loaded_.at(leg.before).nodes.data(),
                         loaded_.at(leg.after).nodes.data(),
                         flowGrid_->window(),
                         grid_.nx(),
                         grid_.ny(),
                         grid_.wraps(),
                         depthsM_.data(),
                         static_cast<int>(levels_.size())};
            flow.lowPoleJ = poles_[0];
            flow.highPoleJ = poles_[1];
            if (info.depth) {
                flow.topM = static_cast<float>(info.depth->edgesM.front());
                flow.bottomM = static_cast<float>(info.depth->edgesM.back());
            }
            const Walk walk = {cellsPerMetre_.size() > 0 ? cellsPerMetre_.data() : nullptr,
                               reachOfWalk(settings_.diffusivity, step),
                               reachOfWalk(settings_.verticalDiffusivity, step),
                               settings_.seed,
                               settings_.firstParticle,
                               stepsTaken_};
            stepsTaken_ += stepping.count;
            dispatch(settings_.backend,
                     AnalysisKernel(Advect{flow, store_.drifters(), store_.count(), stepping, walk}));
        }
        now_ = leg.end;
    }
}

}  // namespace fluxscope
