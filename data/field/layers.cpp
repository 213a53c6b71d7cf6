#include "data/field/layers.h"

#include <numeric>

#include "data/cf/levels.h"
#include "data/field/derived.h"
#include "data/field/fixed_depths.h"
#include "data/field/recent_boxes.h"

namespace fluxscope {
namespace {

using ReadSheet = std::function<void(int level, const Box& sheet, std::span<float> values)>;

// With one more level than `like`. `read` is given one step at a time, at level 0.
FieldPtr edgesField(const FieldInfo& like, ReadSheet read) {
    FieldInfo info = infoLike(like, "edges", "", "m");
    info.depth = nominalLevels(like.levelCount() + 1);
    return cellwiseField(info, [read = std::move(read)](const Box& box, std::span<float> values) {
        const size_t perMap = static_cast<size_t>(box.j.count) * box.i.count;
        for (int map = 0; map * perMap < values.size(); ++map) {
            read(box.level.first + map % box.level.count,
                 {{box.step.first + map / box.level.count, 1}, {}, box.j, box.i, box.stride},
                 values.subspan(map * perMap, perMap));
        }
    });
}

std::vector<float> sheetOf(const Field& field, Box sheet, int level) {
    sheet.level = {level, 1};
    return valuesIn(field, sheet);
}

}  // namespace

DepthAxis nominalLevels(int count) {
    std::vector<double> levels(count);
    std::iota(levels.begin(), levels.end(), 0);
    return axisThrough(levels);
}

double topOf(const DepthAxis& axis) {
    const std::vector<double>& depths = axis.depthsM;
    const bool nearSurface = depths.size() > 1 && depths[0] <= depths[1] - depths[0];
    return nearSurface ? std::min(axis.edgesM.front(), 0.0) : axis.edgesM.front();
}

FieldPtr edgesBetween(const FieldPtr& depthsM, const FieldPtr& ends) {
    const int count = depthsM->info().levelCount();
    return edgesField(depthsM->info(), [=](int edge, const Box& sheet, std::span<float> values) {
        const bool isEnd = edge == 0 || edge == count;
        const std::vector<float> own = sheetOf(*depthsM, sheet, std::min(edge, count - 1));
        const std::vector<float> other = sheetOf(*depthsM, sheet,
                                                 std::clamp(edge == 0       ? 1
                                                            : edge == count ? count - 2
                                                                            : edge - 1,
                                                            0, count - 1));
        const std::vector<float> end =
            isEnd && ends ? sheetOf(*ends, sheet, edge == 0 ? 0 : 1) : std::vector<float>();
        for (size_t n = 0; n < values.size(); ++n) {
            const float spacing = other[n] - own[n];
            values[n] = own[n] + (isEnd ? -spacing : spacing) / 2;
            if (!end.empty() && (count == 1 || std::abs(end[n] - own[n]) <= std::abs(spacing)))
                values[n] = end[n];
        }
    });
}

FieldPtr edgesOfStack(const FieldPtr& thicknessM) {
    const FieldInfo& like = thicknessM->info();
    // Edges are read from the top down, and each needs all the layers above it.
    const auto recent = std::make_shared<RecentBoxes>(
        [thicknessM](const Box& sheet, std::span<float> edges) {
            std::fill_n(edges.begin(), sheet.size(), 0);
            for (size_t level = 0, k = 0; level < thicknessM->info().levelCount(); ++level) {
                for (const float thickness : sheetOf(*thicknessM, sheet, level)) {
                    edges[k + sheet.size()] = edges[k] + (thickness > 0 ? thickness : 0);
                    ++k;
                }
            }
        },
        like.levelCount() + 1, 0);
    return edgesField(like, std::bind_front(&RecentBoxes::read, recent));
}

FieldPtr edgesOverFloor(const FieldInfo& like, const FieldPtr& floorM) {
    return edgesField(like, [axis = *like.depth, floors = remembering(floorM)](int edge, Box sheet,
                                                                               std::span<float> values) {
        const std::vector<double>& depths = axis.depthsM;
        const double own = edge == 0 ? topOf(axis) : axis.edgesM[edge];
        const bool isMidpoint = edge > 0 && edge < std::ssize(depths) &&
                                std::abs(depths[edge - 1] + depths[edge] - 2 * own) < 1e-3;
        sheet.step = {};
        floors->read(sheet, values);
        for (float& value : values)
            value =
                value < (isMidpoint ? depths[edge] : own) ? std::max(value, 0.F) : static_cast<float>(own);
    });
}

NativeLevels layersOf(const FieldPtr& field) {
    if (const NativeLevels* native = field->nativeLevels()) return *native;
    const FieldInfo& info = field->info();
    if (!info.depth) throw Error(info.name + " has no depth axis", "choose a variable that has one");
    const auto levelled = [&](const std::vector<double>& depthsM) {
        return edgesField(info, [depthsM](int level, const Box&, std::span<float> values) {
            std::ranges::fill(values, depthsM.at(level));
        });
    };
    std::vector<double> edges = info.depth->edgesM;
    edges[0] = topOf(*info.depth);
    return {field, describedAs(levelled(info.depth->depthsM), infoLike(info, "depth", "", "m")),
            levelled(edges)};
}

FieldPtr onLevelsOf(const FieldPtr& values, const Field& like) {
    const NativeLevels* native = like.nativeLevels();
    return native ? onFixedDepths({values, native->depthsM, native->edgesM}, *like.info().depth) : values;
}

}  // namespace fluxscope
