// Fields that are computed from others as they are read.
#pragma once

#include <functional>

#include "data/field/field.h"

namespace fluxscope {

using ReadFunction = std::function<void(const Box& box, std::span<float> values)>;

// `read` is given boxes that have been checked, and that have no stride.
FieldPtr derivedField(FieldInfo info, ReadFunction read);

// For a field whose every cell depends only on the same cell of others. `read` hands the box's stride on to
// them.
FieldPtr cellwiseField(FieldInfo info, ReadFunction read);

// For fields of one shape that come out of one computation. `read` fills one box of each, end to end, and is
// spared when they are read one after another.
std::vector<FieldPtr> jointFields(const std::vector<FieldInfo>& infos, ReadFunction read);

// The same field, which keeps the boxes that were read last.
FieldPtr remembering(const FieldPtr& field);

// Values in the order step, level, j, i.
FieldPtr fieldInMemory(FieldInfo info, std::vector<float> values);
FieldPtr constantField(FieldInfo info, float value);

// The same values, with another description.
FieldPtr describedAs(const FieldPtr& field, FieldInfo info);

// Value times factor, plus offset.
FieldPtr rescaled(const FieldPtr& field, double factor, double offset, const std::string& units);

// The description of another quantity on the same cells, levels and steps.
FieldInfo infoLike(const FieldInfo& like, std::string name, std::string longName, std::string units);

std::vector<float> valuesIn(const Field& field, const Box& box);

// One box of each field, end to end, and where each begins.
struct Stack {
    Stack(std::span<const FieldPtr> fields, const Box& box);

    std::unique_ptr<float[]> values;
    std::vector<const float*> each;
};

// Fills a box that has a stride from reads without one, of a field of nx by ny cells. It holds few of the
// storage's blocks at a time.
void readThinned(int nx, int ny, BlockShape block, const Box& box, std::span<float> values,
                 const ReadFunction& read);

// Interpolated linearly to the centres of another grid, from the cells around that have a value. The field
// itself if that is its own grid.
FieldPtr onGrid(const FieldPtr& field, const std::shared_ptr<const Grid>& grid);

// A field on the same grid as `like`, with `like`'s levels and steps: it repeats along an axis that it lacks,
// and gives its nearest step. It has one level or as many.
FieldPtr broadcast(const FieldPtr& field, const FieldInfo& like);

// Missing wherever `keeps` refuses the value of `mask`, which broadcast() must be able to fit to it.
FieldPtr maskedBy(const FieldPtr& field, const FieldPtr& mask, std::function<bool(float)> keeps,
                  const std::string& assumption);

}  // namespace fluxscope
