#include "analysis/operation/selection.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/field/fixed_depths.h"
#include "data/field/layers.h"
#include "data/write/excerpt.h"

namespace fluxscope {

StepRange chooseSteps(const FieldInfo& field, const Arguments& arguments) {
    if (field.time) return selectSteps(*field.time, arguments.text("time"));
    if (arguments.has("time") && arguments.text("time") != "0") {
        throw Error(field.name + " has no time axis", "leave out --time");
    }
    return {0, 1};
}

Place placeWithDepth(const Arguments& arguments, const std::string& name) {
    Place place = arguments.place(name);
    if (!arguments.has("depth")) return place;
    if (place.depthM) throw Error("the depth is given twice", "give it in --" + name + " or with --depth");
    place.depthM = arguments.number("depth");
    return place;
}

size_t cellHolding(const FieldInfo& field, LonLat place) {
    if (const auto cell = field.grid->cellAt(place)) return *cell;
    throw Error(
        numberText(place.lon, 9) + "," + numberText(place.lat, 9) + " lies outside the grid of " + field.name,
        "give the longitude first, and see `fluxscope info` for the grid's extent");
}

double asDecimal(float value) {
    std::array<char, 32> text{};
    return parseNumber({text.data(), std::to_chars(text.begin(), text.end(), value).ptr}).value_or(NAN);
}

std::string stepTime(const FieldInfo& field, int step) {
    return field.time ? timeText(*field.time, field.time->steps[step].instant) : "";
}

LevelBlend chooseLevel(const FieldInfo& field, std::optional<double> depthM) {
    if (!depthM || (!field.depth && *depthM == 0)) return {};
    if (!field.depth) throw Error(field.name + " has no depth axis", "leave out the depth");

    // Levels stored in single precision, and printed to six digits, must still be hit exactly: the level
    // next to one may be land.
    const std::vector<double>& depths = field.depth->depthsM;
    const auto same = std::ranges::find_if(
        depths, [&](double depth) { return std::abs(depth - *depthM) <= 5e-6 * std::abs(depth); });
    if (same != depths.end()) return {static_cast<int>(same - depths.begin()), 0, depthM};

    const std::vector<double>& edges = field.depth->edgesM;
    const double top = topOf(*field.depth);
    if (*depthM < top || *depthM > edges.back()) {
        throw Error(field.name + " does not reach a depth of " + numberText(*depthM) + " m",
                    "choose one from " + numberText(top, 6) + " to " + numberText(edges.back(), 6) + " m");
    }
    const int next = std::ranges::upper_bound(depths, *depthM) - depths.begin();
    if (next == 0 || next == depths.size()) return {std::max(next - 1, 0), 0, depthM};
    return {next - 1, static_cast<float>((*depthM - depths[next - 1]) / (depths[next] - depths[next - 1])),
            depthM};
}

LevelBlend chooseLevel(const FieldInfo& field, const Arguments& arguments) {
    return chooseLevel(field, arguments.numberIfGiven("depth"));
}

void readAtDepth(const Field& field, Box box, LevelBlend depth, std::span<float> values) {
    box.level = {depth.level, 1};
    if (const NativeLevels* native = field.nativeLevels()) {
        return depth.depthM ? interpolateToDepth(*native, box, *depth.depthM, values)
                            : native->values->read(box, values);
    }
    field.read(box, values);
    if (depth.below == 0) return;
    std::vector<float> below(values.size());
    ++box.level.first;
    field.read(box, below);
    for (size_t k = 0; k < values.size(); ++k) values[k] += depth.below * (below[k] - values[k]);
}

FieldPtr mapAt(const FieldPtr& field, std::optional<double> depthM) {
    const LevelBlend depth = chooseLevel(field->info(), depthM);
    if (!field->info().depth) return field;
    FieldInfo info = field->info();
    info.assumptions = notesOn(info, depthM.has_value());
    info.depth.reset();
    info.terrainLevels = 0;
    return cellwiseField(
        info, [=](const Box& box, std::span<float> values) { readAtDepth(*field, box, depth, values); });
}

FieldPtr chosenSteps(const FieldPtr& field, const Arguments& arguments) {
    return Excerpts().of(field, chooseSteps(field->info(), arguments));
}

FieldPtr chosenMaps(const Source& source, const Arguments& arguments) {
    return mapAt(chosenSteps(source.reported(arguments.text("var")), arguments),
                 arguments.numberIfGiven("depth"));
}

FieldPtr chosenLevels(const Source& source, const Arguments& arguments) {
    return arguments.has("depth") ? chosenMaps(source, arguments)
                                  : chosenSteps(source.reported(arguments.text("var")), arguments);
}

FieldPtr chosenSeries(const Source& source, const Arguments& arguments) {
    FieldPtr field = chosenLevels(source, arguments);
    checkDated(field->info());
    return field;
}

void checkDated(const FieldInfo& field) {
    if (!field.time) throw Error(field.name + " has no time axis", "choose a variable that has one");
    if (!field.time->hasEpoch)
        throw Error("the time of " + field.name + " has no starting date", "--set its units with a date");
}

std::string spanText(const FieldInfo& field) {
    if (field.stepCount() == 1) return stepTime(field, 0);
    return timeText(*field.time, field.time->steps.front().begin) + "/" +
           timeText(*field.time, field.time->steps.back().end);
}

std::string titleText(const FieldInfo& field) { return field.longName.empty() ? field.name : field.longName; }

std::vector<std::string> notesOn(const FieldInfo& field, bool depthGiven) {
    std::vector<std::string> notes = field.assumptions;
    if (!depthGiven && field.terrainLevels > 0) {
        notes.emplace_back("This is the top level, which follows the terrain.");
    } else if (!depthGiven && field.levelCount() > 1) {
        notes.push_back("This is the top level, at " + numberText(field.depth->depthsM[0], 6) + " m.");
    }
    return notes;
}

double bytesToRead(std::span<const FieldPtr> fields) {
    double bytes = 0;
    for (const FieldPtr& field : fields)
        bytes += 1.0 * sizeof(float) * field->info().stepCount() * field->info().levelCount() *
                 field->info().grid->cellCount() * field->info().block.cellsRead;
    return bytes;
}

int partsFor(double bytesToRead, size_t reads, double bytesReturned) {
    return static_cast<int>(std::clamp<double>(
        std::min(std::max(bytesToRead / 256e6, reads / 64.0), 64e6 / bytesReturned), usualParts, 4096));
}

std::span<const IndexRange> shareOf(std::span<const IndexRange> runs, int part, int partCount) {
    const size_t first = runs.size() * part / partCount;
    return runs.subspan(first, runs.size() * (part + 1) / partCount - first);
}

}  // namespace fluxscope
