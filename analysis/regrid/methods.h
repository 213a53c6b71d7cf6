// What the operations that make new grids share: their step, and the method that suits a variable.
#pragma once

#include "analysis/operation/operation.h"
#include "data/align/weights.h"
#include "data/grid/node_grid.h"

namespace fluxscope {

// Its value is in degrees, or ends in min or ' for minutes of arc, or in sec or " for seconds.
Parameter stepParameter(const std::string& help);
double degreesIn(const Arguments& arguments, const std::string& name);

Parameter methodParameter(const std::string& byDefault);

// By its flags, or by a name such as SCL, QA or landcover: its own, or for an unnamed band its file's.
bool holdsClasses(const FieldInfo& field, const Source& source);
bool namesClasses(const std::string& name);

// Whether it is a component along the grid's own rows or columns, and these do not run east and north.
bool followsItsGrid(const FieldInfo& field);

// The grid of the nodes. Throws if there are too many to write.
std::shared_ptr<const Grid> gridToWrite(const NodeGrid& nodes);

// By --method, --order and --keep, where they are given.
Regridding regriddingFor(const FieldInfo& field, const Source& source, const Grid& grid,
                         const Arguments& arguments);

std::string sentenceOn(const std::string& variable, const Regridding& how);

}  // namespace fluxscope
