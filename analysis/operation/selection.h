// What --time and --depth pick out of a field, and how its steps are dealt out to parts.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/operation/operation.h"

namespace fluxscope {

// A field without time has the one step 0, and refuses --time.
StepRange chooseSteps(const FieldInfo& field, const Arguments& arguments);

// ISO 8601; empty for a field without time.
std::string stepTime(const FieldInfo& field, int step);

// The place, with its own depth or that of --depth.
Place placeWithDepth(const Arguments& arguments, const std::string& name);

// Throws if the place is outside the grid.
size_t cellHolding(const FieldInfo& field, LonLat place);

// The decimal that the float stands for: widened as it is, 0.1 would print as 0.10000000149011612.
double asDecimal(float value);

// A depth, as a level and the share of the level below it.
struct LevelBlend {
    int level = 0;
    float below = 0;
    std::optional<double> depthM;  // as asked for, which is what levels that follow the terrain are read at
};

// The top level if no depth is given. Throws if the field does not reach the depth.
LevelBlend chooseLevel(const FieldInfo& field, std::optional<double> depthM);
LevelBlend chooseLevel(const FieldInfo& field, const Arguments& arguments);

// Reads the box at that depth, whatever its own level. A value is missing if either level's is.
void readAtDepth(const Field& field, Box box, LevelBlend depth, std::span<float> values);

// One depth, or the top level, as a field without depth.
FieldPtr mapAt(const FieldPtr& field, std::optional<double> depthM);

// The steps that --time names, as a field of their own.
FieldPtr chosenSteps(const FieldPtr& field, const Arguments& arguments);

// What --var, --time and --depth name. Without --depth, the first is the top level and the others all levels.
// The last throws unless the steps have dates.
FieldPtr chosenMaps(const Source& source, const Arguments& arguments);
FieldPtr chosenLevels(const Source& source, const Arguments& arguments);
FieldPtr chosenSeries(const Source& source, const Arguments& arguments);
void checkDated(const FieldInfo& field);

// Of all its steps: START/END, or the time of a lone one.
std::string spanText(const FieldInfo& field);

// Its long name, or else its name.
std::string titleText(const FieldInfo& field);

// What a user of the result should know: the reader's assumptions, and the level if it was not asked for.
std::vector<std::string> notesOn(const FieldInfo& field, bool depthGiven);

// Of whole fields, once decoded.
double bytesToRead(std::span<const FieldPtr> fields);

inline constexpr int usualParts = 32;

// The most parts for that much reading, in that many reads. Only long work gets more than usual, for the sake
// of a cluster, and only while the merge can hold what each returns.
int partsFor(double bytesToRead, size_t reads = 1, double bytesReturned = 1);

// The consecutive runs that fall to one of `partCount` parts.
std::span<const IndexRange> shareOf(std::span<const IndexRange> runs, int part, int partCount);

}  // namespace fluxscope
