#include "analysis/water/ocean.h"

#include "analysis/advection/drift.h"
#include "analysis/operation/selection.h"
#include "data/field/derived.h"
#include "data/field/layers.h"
#include "data/source/staggering.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// Empty unless the source has it on that grid.
std::vector<float> mapNamed(const Source& source, const std::string& name, const Grid& grid) {
    for (const FieldPtr& field : source.fields) {
        if (field->info().name == name && areAlike(*field->info().grid, grid))
            return valuesIn(*field, mapBox(field->info(), 0));
    }
    return {};
}

bool hasThickness(const Source& source, const Grid& grid) {
    return std::ranges::any_of(source.fields, [&](const FieldPtr& field) {
        return field->info().standardName == "cell_thickness" && areAlike(*field->info().grid, grid);
    });
}

}  // namespace

Ocean::Ocean(const Source& source, const Arguments& arguments)
    : east(chosenSteps(currentsOf(source).east, arguments)),
      north(chosenSteps(currentsOf(source).north, arguments)),
      span(arguments) {
    if (!info().depth)
        throw Error("the currents have no depth axis, so they carry no volume", "open currents with levels");
    edgesM = edgesOf(source, east);
    if (const FieldPtr concentration = carbonConcentration(source, arguments, east)) {
        carbon = onLayersOf(concentration, east);
        notes = carbon->info().assumptions;
        if (!arguments.has("var")) notes.push_back("The carbon is " + concentration->info().name + ".");
    } else {
        notes.emplace_back("No concentration of carbon was recognised; name one with --var.");
    }
    span.addNotes(*edgesM, notes);
    components = {Component{storedLevels(east), edgesM}, Component{storedLevels(north), edgesM}};

    const FaceCurrents& faces = currentsOf(source).faces;
    if (faces.names[0].empty()) return;
    const std::array stored = {source.field(faces.names[0]), source.field(faces.names[1])};
    const auto staggering = staggeringOf(*stored[0]->info().grid, *stored[1]->info().grid, {&info().grid, 1});
    isStaggered = staggering && staggering->centres == info().grid && stored[0]->info().depth == info().depth;
    for (size_t axis = 0; axis < 2 && isStaggered; ++axis) {
        const FieldPtr own = chosenSteps(stored[axis], arguments);
        const auto factor = conversionFactor(own->info().units, "m s-1");
        if (!factor)
            throw Error(own->info().name + " is not in units of speed", "give them with --set",
                        {{own->info().name, "units", {"m s-1"}}});
        const Grid& grid = *own->info().grid;
        const HalfCells offset = staggering->offsets[axis];
        // NEMO has the widths themselves, and ROMS their inverses at the centres.
        components[axis] = {rescaled(storedLevels(own), *factor * faces.signs[axis], 0, "m s-1"),
                            hasThickness(source, grid) ? edgesOf(source, own) : edgesM,
                            (offset.di + (axis == 0 ? 1 : 0)) / 2,
                            (offset.dj + (axis == 1 ? 1 : 0)) / 2,
                            mapNamed(source, axis == 0 ? "e2u" : "e1v", grid),
                            mapNamed(source, axis == 0 ? "pn" : "pm", *info().grid)};
    }
}

std::optional<size_t> Ocean::placeOf(const Face& face) const {
    const Component& component = components[face.axis];
    const Grid& own = *component.velocity->info().grid;
    const int i = own.wraps() ? (face.i + component.di + own.nx()) % own.nx() : face.i + component.di;
    const int j = face.j + component.dj;
    if (i < 0 || j < 0 || i >= own.nx() || j >= own.ny()) return {};
    return static_cast<size_t>(j) * own.nx() + i;
}

std::vector<float> Ocean::floorDepthsM() const {
    std::vector<float> depths(grid().cellCount());
    const FieldPtr water = storedLevels(east);
    for (int level = 0; level < water->info().levelCount(); ++level) {
        const std::vector<float> speeds = valuesIn(*water, mapBox(info(), 0, level));
        const std::vector<float> bottoms = valuesIn(*edgesM, mapBox(info(), 0, level + 1));
        for (size_t cell = 0; cell < depths.size(); ++cell) {
            if (!std::isnan(speeds[cell] + bottoms[cell])) depths[cell] = bottoms[cell];
        }
    }
    return depths;
}

}  // namespace fluxscope
