#include "analysis/tsunami/travel_times.h"

#include <bit>

#include "analysis/tsunami/relief.h"
#include "data/grid/sphere.h"

namespace fluxscope {

TravelTimes::TravelTimes(const NodeGrid& nodes, std::vector<float> heightsM)
    : nodes_(nodes),
      wraps_(nodes.wraps()),
      dyM_(earthRadiusM * radiansPerDegree * nodes.step.lat),
      dxM_(nodes.ny),
      speeds_(std::move(heightsM)),
      times_(nodes.count() + 1, INFINITY),
      isFinal_(nodes.count() + 1) {
    for (float& each : speeds_) each = isSea(each) ? std::sqrt(static_cast<float>(gravity) * -each) : 0;
    speeds_.push_back(0);
    for (int j = 0; j < nodes.ny; ++j)
        dxM_[j] = std::max(earthRadiusM * radiansPerDegree * nodes.step.lon *
                               std::cos(nodes.at(0, j).lat * radiansPerDegree),
                           0.01);
}

size_t TravelTimes::nodeAt(int i, int j) const {
    if (wraps_ && (i < 0 || i >= nodes_.nx)) i = (i % nodes_.nx + nodes_.nx) % nodes_.nx;
    return i < 0 || i >= nodes_.nx || j < 0 || j >= nodes_.ny ? nodes_.count()
                                                              : static_cast<size_t>(j) * nodes_.nx + i;
}

size_t TravelTimes::nearestNode(LonLat place) const {
    const GridPoint at = nodes_.indexOf(place);
    return nodeAt(std::lround(at.i), std::lround(at.j));
}

template <class Visit>
void TravelTimes::forNodesNear(LonLat place, double withinM, const Visit& visit) const {
    const GridPoint centre = nodes_.indexOf(place);
    for (int j = std::max(std::ceil(centre.j - withinM / dyM_), 0.0);
         j <= std::min(centre.j + withinM / dyM_, nodes_.ny - 1.0); ++j) {
        const double reach =
            std::min(2 * withinM / dxM_[j], wraps_ ? nodes_.nx / 2.0 : nodes_.nx + std::abs(centre.i));
        for (int i = std::ceil(centre.i - reach); i <= centre.i + reach; ++i) {
            const double distanceM =
                speeds_[nodeAt(i, j)] > 0 ? sphere::distanceM(place, nodes_.at(i, j)) : INFINITY;
            if (distanceM <= withinM) visit(nodeAt(i, j), nodes_.at(i, j), distanceM);
        }
    }
}

void TravelTimes::offer(size_t node, double time) {
    if (!(time < times_[node])) return;
    times_[node] = time;
    front_.push(uint64_t{std::bit_cast<uint32_t>(static_cast<float>(time))} << 32 | node);
}

bool TravelTimes::startAt(LonLat source) {
    const double sideM =
        std::max(dyM_, dyM_ * nodes_.step.lon / nodes_.step.lat * std::cos(source.lat * radiansPerDegree));
    const bool isInBay = !isSeaAt(source);  // that this grid is too coarse for
    std::vector<size_t> exact;
    const size_t before = front_.size();
    forNodesNear(source, 6 * sideM, [&](size_t node, LonLat place, double distanceM) {
        std::array<double, 48> speeds{};
        double seconds = 0;
        LonLat last = source;
        for (size_t k = 0; k < speeds.size(); ++k) {
            const LonLat at = sphere::toLonLat(
                mix(sphere::toVector(source), sphere::toVector(place), (k + 0.5) / speeds.size()));
            const bool isOpen =
                isSeaAt({at.lon, last.lat}) || isSeaAt({last.lon, at.lat});  // also past a corner
            speeds[k] = isInBay && distanceM < 1.5 * sideM ? speeds_[node]
                        : isOpen                           ? speeds_[nearestNode(at)]
                                                           : 0;
            seconds += distanceM / speeds.size() / speeds[k];
            last = at;
        }
        offer(node, seconds);
        // Marching is least exact where the front is so curved, and a path bends only where the speed
        // changes.
        if (std::ranges::min(speeds) > 0.8 * std::ranges::max(speeds)) exact.push_back(node);
    });
    for (const size_t node : exact) isFinal_[node] = true;
    for (const size_t node : exact) updateAround(node);
    return front_.size() > before;
}

void TravelTimes::continueFrom(const TravelTimes& outer) {
    const auto enter = [&](int i, int j, int di, int dj) {
        const double time = outer.at(nodes_.at(i, j));
        // Where it goes out, the coarser grid may have let it through what this one would stop.
        if (speeds_[nodeAt(i, j)] > 0 && !(outer.at(nodes_.at(i + di, j + dj)) < time))
            offer(nodeAt(i, j), time);
    };
    for (int i = 0; i < nodes_.nx; ++i) enter(i, 0, 0, 1), enter(i, nodes_.ny - 1, 0, -1);
    for (int j = 0; j < nodes_.ny && !wraps_; ++j) enter(0, j, 1, 0), enter(nodes_.nx - 1, j, -1, 0);
}

// Of second order where the floor is even. Else it is of first order with the mean of the two speeds, which
// is exact on a uniform slope.
TravelTimes::Upwind TravelTimes::upwindOf(int i, int j, int di, int dj) const {
    const auto timeOf = [&](size_t node) { return isFinal_[node] ? times_[node] : INFINITY; };
    const int side = timeOf(nodeAt(i - di, j - dj)) < timeOf(nodeAt(i + di, j + dj)) ? -1 : 1;
    const size_t near = nodeAt(i + side * di, j + side * dj);
    if (!isFinal_[near]) return {};
    const size_t far = nodeAt(i + 2 * side * di, j + 2 * side * dj);
    const double speed = speeds_[nodeAt(i, j)], perMetre = 1 / (di != 0 ? dxM_[j] : dyM_);
    if (timeOf(far) <= times_[near] &&
        std::abs(speeds_[near] - speed) + std::abs(speeds_[far] - speeds_[near]) < 0.1 * speed)
        return {(4 * times_[near] - times_[far]) / 3, 1.5 * perMetre, speed};
    return {times_[near], perMetre, (speed + speeds_[near]) / 2};
}

void TravelTimes::update(int i, int j) {
    const size_t node = nodeAt(i, j);
    if (isFinal_[node] || speeds_[node] == 0) return;
    const Upwind x = upwindOf(i, j, 1, 0), y = upwindOf(i, j, 0, 1);
    // Each axis's own time from there to here.
    const double a = 1 / (x.perMetre * x.speed), b = 1 / (y.perMetre * y.speed), apart = x.time - y.time;
    if (apart >= b || -apart >= a) return offer(node, apart > 0 ? y.time + b : x.time + a);
    offer(node, (x.time * b * b + y.time * a * a + a * b * std::sqrt(a * a + b * b - apart * apart)) /
                    (a * a + b * b));
}

void TravelTimes::updateAround(uint32_t node) {
    const int i = node % nodes_.nx, j = node / nodes_.nx;
    update(i - 1, j), update(i + 1, j), update(i, j - 1), update(i, j + 1);
}

void TravelTimes::march(const Progress& progress) {
    const double seaCount = std::ranges::count_if(speeds_, [](float speed) { return speed > 0; });
    for (size_t done = 0; !front_.empty();) {
        const auto node = static_cast<uint32_t>(front_.top());
        front_.pop();
        if (isFinal_[node]) continue;
        isFinal_[node] = true;
        if (++done % 65536 == 0) progress.advanceTo(done / seaCount);
        updateAround(node);
    }
}

std::vector<float> TravelTimes::map() const {
    std::vector<float> all(nodes_.count());
    std::transform(times_.begin(), times_.end() - 1, all.begin(),
                   [](double time) { return std::isinf(time) ? NAN : static_cast<float>(time); });
    return all;
}

double TravelTimes::at(LonLat place) const {
    if (!isFinal_[nearestNode(place)]) return NAN;
    const GridPoint point = nodes_.indexOf(place);
    double sum = 0, total = 0;
    for (const double j : {std::floor(point.j), std::floor(point.j) + 1}) {
        for (const double i : {std::floor(point.i), std::floor(point.i) + 1}) {
            const double weight = (1 - std::abs(point.i - i)) * (1 - std::abs(point.j - j));
            if (isFinal_[nodeAt(i, j)]) sum += weight * times_[nodeAt(i, j)], total += weight;
        }
    }
    return sum / total;
}

std::optional<LonLat> TravelTimes::nearestReached(LonLat place, double withinM) const {
    std::optional<LonLat> nearest;
    forNodesNear(place, withinM, [&](size_t node, LonLat own, double distanceM) {
        if (isFinal_[node] && (!nearest || distanceM < sphere::distanceM(place, *nearest))) nearest = own;
    });
    return nearest;
}

double TravelTimes::depthAt(LonLat place) const { return std::pow(speeds_[nearestNode(place)], 2) / gravity; }

}  // namespace fluxscope
