#include "analysis/tsunami/nesting.h"

#include <numeric>
#include <ranges>

#include "data/align/regridded.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

struct Cells {
    IndexRange j;
    IndexRange i;
};

// Which cells need a finer grid.
class Flags {
public:
    Flags(const NodeGrid& nodes, const SeaFloor& floor, const NestRule& rule)
        : nx_(nodes.nx), flags_(nodes.count()) {
        // The mean of these over a cell is 0 only if all of it is deep, and 1 only if all is land.
        const auto kindOf = [shallowestM = rule.shallowestM(nodes.step)](float heightM) {
            return !isSea(heightM) ? 1.F : -heightM < shallowestM ? 0.5F : 0.F;
        };
        const bool isCoarser = nodes.step.lat > 1.5 * floor.step().lat;
        const FieldPtr heights = isCoarser ? floor.heights() : floor.on(nodes);
        FieldPtr kinds = cellwiseField(heights->info(), [&](const Box& box, std::span<float> values) {
            heights->read(box, values);
            std::ranges::transform(values, values.begin(), kindOf);
        });
        if (isCoarser) kinds = regridded(kinds, nodes.grid(), {Resampling::Conservative});
        const std::vector<float> means = valuesIn(*kinds, mapBox(kinds->info(), 0));
        for (int j = 0; j < nodes.ny; ++j) {
            for (int i = 0; i < nodes.nx; ++i) {
                const auto at = [&](int di, int dj) {
                    return means[std::clamp(j + dj, 0, nodes.ny - 1) * nx_ +
                                 (nodes.wraps() ? (i + di + nodes.nx) % nodes.nx
                                                : std::clamp(i + di, 0, nodes.nx - 1))];
                };
                flags_[j * nx_ + i] = at(0, 0) < 1 && (at(0, 0) > 0 || at(1, 0) == 1 || at(-1, 0) == 1 ||
                                                       at(0, 1) == 1 || at(0, -1) == 1);
            }
        }
    }

    // How many are flagged in each of its rows, and in each of its columns.
    std::array<std::vector<int>, 2> countsIn(const Cells& box) const {
        std::array counts = {std::vector<int>(box.j.count), std::vector<int>(box.i.count)};
        for (int j = 0; j < box.j.count; ++j) {
            for (int i = 0; i < box.i.count; ++i) {
                if (flags_[(box.j.first + j) * nx_ + box.i.first + i]) ++counts[0][j], ++counts[1][i];
            }
        }
        return counts;
    }

    // The smallest box around those within it; nothing if there are none.
    std::optional<Cells> within(const Cells& box) const {
        const auto counts = countsIn(box);
        const auto trimmed = [](IndexRange range, const std::vector<int>& own) {
            const int first = std::ranges::find_if(own, std::identity()) - own.begin(),
                      spare = std::find_if(own.rbegin(), own.rend(), std::identity()) - own.rbegin();
            return IndexRange{range.first + first, range.count - first - spare};
        };
        const Cells least = {trimmed(box.j, counts[0]), trimmed(box.i, counts[1])};
        return least.j.count > 0 ? std::optional(least) : std::nullopt;
    }

private:
    size_t nx_;
    std::vector<bool> flags_;
};

// After Berger and Rigoutsos 1991: a box that is mostly waste is cut where it has the fewest flags.
void cluster(const Flags& flags, const Cells& around, std::vector<Cells>& boxes) {
    constexpr int leastSide = 16, mostSide = 256;
    const std::optional<Cells> box = flags.within(around);
    if (!box) return;
    const auto counts = flags.countsIn(*box);
    const bool isWide = box->i.count > box->j.count;
    const IndexRange along = isWide ? box->i : box->j;
    const double share =
        std::accumulate(counts[0].begin(), counts[0].end(), 0.0) / box->j.count / box->i.count;
    if (along.count <= 2 * leastSide || (share >= 0.5 && along.count <= mostSide))
        return boxes.push_back(*box);
    const int cut = std::ranges::min(
        std::views::iota(along.count / 4, along.count - along.count / 4), {},
        [&](int k) { return std::pair(counts[isWide ? 1 : 0][k], std::abs(2 * k - along.count)); });
    for (const IndexRange part : {IndexRange{along.first, cut}, {along.first + cut, along.count - cut}})
        cluster(flags, isWide ? Cells{box->j, part} : Cells{part, box->i}, boxes);
}

// Those nodes of a grid, and `margin` more on each side.
NodeGrid partOf(const NodeGrid& whole, const Cells& box, int margin) {
    const auto widened = [&](IndexRange range, int count, bool wraps) {
        const int first = range.first - margin, end = range.end() + margin;
        return wraps ? IndexRange{first, std::min(end - first, count)}
                     : IndexRange{std::max(first, 0), std::min(end, count) - std::max(first, 0)};
    };
    const IndexRange i = widened(box.i, whole.nx, whole.wraps()), j = widened(box.j, whole.ny, false);
    return {whole.at(i.first, j.first), whole.step, i.count, j.count};
}

NodeGrid refined(const NodeGrid& nodes) {
    return {nodes.first,
            {nodes.step.lon / refinement, nodes.step.lat / refinement},
            nodes.wraps() ? nodes.nx * refinement : (nodes.nx - 1) * refinement + 1,
            (nodes.ny - 1) * refinement + 1};
}

}  // namespace

Parameter levelsParameter() {
    return {.name = "levels",
            .type = Parameter::Type::Integer,
            .help = "How often a grid may be refined. Default: twice, or until it is as fine as the relief",
            .least = 0,
            .most = 8};
}

NestRule::NestRule(const Arguments& arguments)
    : periodS(60 * arguments.number("period")),
      nodesPerWavelength(arguments.numberIfGiven("per-wavelength").value_or(20)),
      levels(arguments.numberIfGiven("levels")) {}

// A wave is as long as its period times the square root of gravity times depth.
double NestRule::shallowestM(LonLat step) const {
    return std::pow(
               nodesPerWavelength * std::max(step.lon, step.lat) * radiansPerDegree * earthRadiusM / periodS,
               2) /
           gravity;
}

int NestRule::levelsWithin(const NodeGrid& outer, const SeaFloor& floor) const {
    return static_cast<int>(levels.value_or(
        std::max(std::ceil(std::log(outer.step.lat / floor.step().lat) / std::log(refinement) - 0.01), 2.0)));
}

std::vector<NodeGrid> nestsWithin(const NodeGrid& outer, const SeaFloor& floor, const NestRule& rule) {
    std::vector<Cells> boxes;
    cluster(Flags(outer, floor, rule), {{0, outer.ny}, {0, outer.nx}}, boxes);
    std::vector<NodeGrid> nests(boxes.size());
    std::ranges::transform(boxes, nests.begin(),
                           [&](const Cells& box) { return refined(partOf(outer, box, 1)); });
    return nests;
}

std::optional<NodeGrid> nestAround(LonLat place, const NodeGrid& outer, const SeaFloor& floor,
                                   const NestRule& rule) {
    constexpr int reach = 48, margin = 3;
    const auto nodeOf = [&](const NodeGrid& nodes) {
        const GridPoint at = nodes.indexOf(place);
        return Cells{{std::clamp<int>(std::lround(at.j), 0, nodes.ny - 1), 1},
                     {std::clamp<int>(std::lround(at.i), 0, nodes.nx - 1), 1}};
    };
    const NodeGrid near = partOf(outer, nodeOf(outer), reach);
    const std::optional<Cells> box = Flags(near, floor, rule).within({{0, near.ny}, {0, near.nx}});
    if (!box) return {};
    const auto joined = [](IndexRange a, IndexRange b) {
        return IndexRange{std::min(a.first, b.first),
                          std::max(a.end(), b.end()) - std::min(a.first, b.first)};
    };
    return refined(partOf(near, {joined(box->j, nodeOf(near).j), joined(box->i, nodeOf(near).i)}, margin));
}

}  // namespace fluxscope
