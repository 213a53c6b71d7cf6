// A variable on another grid.
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/writing.h"
#include "analysis/regrid/methods.h"
#include "data/align/regridded.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/grid/node_grid.h"
#include "data/source/reference.h"
#include "data/write/excerpt.h"

namespace fluxscope {
namespace {

std::shared_ptr<const Grid> gridOfFile(const Source& source, const std::string& text) {
    const auto anyIfAlike = [](const Source& other) {
        const bool areAlike = std::ranges::all_of(other.fields, [&](const FieldPtr& each) {
            return each->info().grid == other.fields[0]->info().grid;
        });
        return areAlike && !other.fields.empty() ? other.fields[0]->info().name : "";
    };
    return fieldNamedBy(source, text, anyIfAlike)->info().grid;
}

NodeGrid nodesFor(const Grid& from, const std::optional<GeoBox>& box, const Arguments& arguments) {
    const double degrees = degreesIn(arguments, "step");
    const LonLat step = {degrees, degrees};
    const double inset = arguments.has("cells") ? degrees / 2 : 0;
    if (!box) return nodesOver(from.extent(), step, {inset, inset});
    return inset > 0 ? nodesOver(*box, step, {box->west + inset, box->south + inset}) : nodesFrom(*box, step);
}

// On a longitude-latitude grid, x is east and y is north. On the new one they are not.
std::string towardEastAndNorth(const std::string& standardName) {
    std::vector<std::string> words = split(standardName, "_");
    const char* const direction = std::erase(words, "x") > 0 ? "eastward" : "northward";
    std::erase(words, "y");
    words.insert(words.begin() + (words[0] == "surface" ? 1 : 0), direction);
    return join(words, "_");
}

Plan planRegrid(const SourcePtr& source, const Arguments& arguments) {
    if (arguments.has("step") == arguments.has("like"))
        throw Error("regrid needs one new grid", "give either --step or --like");
    std::vector<FieldPtr> fields = chooseFields(*source, arguments);
    const std::optional<GeoBox> box =
        arguments.has("step") ? boxFromText(arguments.text("region")) : std::nullopt;
    const std::shared_ptr<const Grid> grid =
        arguments.has("like") ? gridOfFile(*source, arguments.text("like"))
                              : gridToWrite(nodesFor(*fields[0]->info().grid, box, arguments));
    const std::optional<double> depthM = arguments.numberIfGiven("depth");
    const bool holdsLevels = writesNetcdf(arguments);
    Excerpts excerpts(box ? std::nullopt : arguments.region());
    std::vector<std::string> notes;
    for (FieldPtr& field : fields) {
        std::vector<std::string> own = notesOn(field->info(), depthM || holdsLevels);
        field = chosenSteps(depthM || !holdsLevels ? mapAt(field, depthM) : field, arguments);
        const Regridding how = regriddingFor(field->info(), *source, *grid, arguments);
        FieldInfo info = (field = regridded(field, grid, how))->info();
        if (followsItsGrid(info)) info.standardName = towardEastAndNorth(info.standardName);
        own.push_back(info.assumptions.emplace_back(sentenceOn(info.name, how)));
        field = excerpts.of(describedAs(field, info), {0, info.stepCount()});
        std::ranges::copy_if(own, std::back_inserter(notes),
                             [&](const std::string& note) { return std::ranges::count(notes, note) == 0; });
    }
    const Grid& made = *fields[0]->info().grid;
    notes.push_back("The new grid has " + std::to_string(made.nx()) + " by " + std::to_string(made.ny()) +
                    " cells.");
    return planWriting(fields, source, arguments, notes);
}

const Registration registration({
    .name = "regrid",
    .summary = "A variable on another grid, of any size",
    .parameters =
        {withHelp(variableParameter(),
                  "The variable, or several with commas between them; may be left out where only one fits"),
         stepParameter("The distance between the new nodes"),
         withHelp(regionParameter(),
                  "A box W,S,E,N, whose south-west corner is the first node; any other region cuts the new "
                  "grid. Default: all of "
                  "the source, with nodes at multiples of the step"),
         {.name = "cells",
          .type = Parameter::Type::Flag,
          .help = "Put the first cell's corner there, and not its centre"},
         {.name = "like",
          .type = Parameter::Type::Input,
          .help = "Instead of --step, the grid of FILE[:VARIABLE]"},
         methodParameter("conservative for a flux or onto a coarser grid, lagrange for relief, nearest for "
                         "classes, and else bilinear"),
         {.name = "order",
          .type = Parameter::Type::Integer,
          .help = "The degree of Lagrange's polynomials",
          .fallback = "3",
          .least = 1,
          .most = 9},
         {.name = "keep",
          .type = Parameter::Type::Choice,
          .help = "What conservative regridding keeps where a cell is partly missing. Default: the total of "
                  "a flux, and else the mean",
          .choices = {"total", "mean"}},
         timeParameter(),
         withHelp(depthParameter(),
                  "Depth below mean sea level, linear between levels. Default: all levels in NetCDF, else "
                  "the top one"),
         fieldOutputParameter()},
    .plan = planRegrid,
});

}  // namespace
}  // namespace fluxscope
