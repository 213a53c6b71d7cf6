// Regions as the cells of a grid that they cover, and the area of each cell that counts.
#pragma once

#include "analysis/operation/operation.h"
#include "analysis/sums/fine_sums.h"

namespace fluxscope {

class Covers {
public:
    // With no regions, the whole grid. `scale` may be empty, or hold a factor for each cell. Throws if no
    // region reaches the grid.
    Covers(const FieldInfo& field, std::vector<Region> regions, std::span<const float> scale = {});

    // Those of --region.
    static std::shared_ptr<const Covers> of(const FieldInfo& field, const Arguments& arguments);

    size_t count() const { return covers_.size(); }
    bool isWholeGrid() const { return isWholeGrid_; }
    // The smallest box of cells that holds them all.
    const Box& bounds() const { return bounds_; }

    // A run of cells in one row.
    struct Run {
        int row;
        IndexRange columns;
        size_t firstArea;
    };

    // Calls visit(region, row, columns, areas in m²) for the cells within a box's rows and columns.
    template <class Visit>
    void forRuns(const Box& box, const Visit& visit) const {
        for (size_t region = 0; region < covers_.size(); ++region) {
            const Cover& cover = covers_[region];
            for (auto run = std::ranges::lower_bound(cover.runs, box.j.first, {}, &Run::row);
                 run != cover.runs.end() && run->row < box.j.end(); ++run) {
                const int first = std::max(run->columns.first, box.i.first);
                const int count = std::min(run->columns.end(), box.i.end()) - first;
                if (count > 0)
                    visit(region, run->row, IndexRange{first, count},
                          &cover.areasM2[run->firstArea + first - run->columns.first]);
            }
        }
    }

    // Adds one map of the box to the sums of each region. `seen`, if not null, is marked where it has values,
    // and is laid out as the map is.
    void add(const float* map, const Box& box, MapSums* sums, int8_t* seen = nullptr) const;
    void add(const float* map, const Box& box, FineSums* sums) const;

    // A table has the column "region" if they have names.
    Table table(std::vector<std::string> columns) const;
    void addRow(Table& table, size_t region, std::vector<Cell> cells) const;
    const std::string& name(size_t region) const { return covers_[region].name; }
    std::vector<Path> outlines() const;

private:
    struct Cover {
        std::string name;
        std::shared_ptr<const Shape> shape;
        std::vector<Run> runs;
        std::vector<double> areasM2;
    };

    std::vector<Cover> covers_;
    Box bounds_;
    bool isWholeGrid_;
};

using CoversPtr = std::shared_ptr<const Covers>;

inline double meanOf(const MapSums& sums) {
    return sums.areaM2 > 0 ? (sums.positive + sums.negative) / sums.areaM2 : NAN;
}

}  // namespace fluxscope
