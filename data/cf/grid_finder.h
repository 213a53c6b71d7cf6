// Finds the grid of each variable of one file, by whichever convention the file follows.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "data/cf/grid_shelf.h"

namespace fluxscope {

class GridFinder {
public:
    GridFinder(std::shared_ptr<const CfFile> file, GridShelf& shelf)
        : file_(std::move(file)), shelf_(shelf) {}

    // Its dimensions are the variable's own. Throws Unplaceable if there is none.
    KnownGrid gridOf(const Variable& variable);

private:
    // In the order in which they are tried.
    std::optional<KnownGrid> fromExtent(const Variable& variable);
    std::optional<KnownGrid> fromMesh(const Variable& variable);
    std::optional<KnownGrid> fromPositions(const Variable& variable);
    std::optional<KnownGrid> fromProjection(const Variable& variable);
    std::optional<KnownGrid> fromStaggering(const Variable& variable);
    std::optional<KnownGrid> fromShape(const Variable& variable);

    std::shared_ptr<const CfFile> file_;
    GridShelf& shelf_;
    std::map<std::string, KnownGrid> known_;
};

}  // namespace fluxscope
