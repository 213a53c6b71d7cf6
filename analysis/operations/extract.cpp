// A variable, or a part of one, as a file for other programs.
#include <algorithm>

#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/writing.h"
#include "data/write/excerpt.h"
#include "data/write/field_file.h"

namespace fluxscope {
namespace {

FieldInfo infoAtDepth(FieldInfo info, double depthM) {
    info.depth = DepthAxis{{depthM}, {depthM, depthM}};
    return info;
}

class DepthSlice final : public Field {
public:
    DepthSlice(FieldPtr whole, std::optional<double> depthM)
        : Field(infoAtDepth(whole->info(), depthM.value_or(whole->info().depth->depthsM[0]))),
          depth_(chooseLevel(whole->info(), depthM)),
          whole_(std::move(whole)) {}

    void read(const Box& box, std::span<float> values) const override {
        checkBox(info(), box, values.size());
        readAtDepth(*whole_, box, depth_, values);
    }

private:
    LevelBlend depth_;
    FieldPtr whole_;
};

Plan planExtract(const SourcePtr& source, const Arguments& arguments) {
    const bool maps = fieldFormatOf(arguments.text("output")) != FieldFormat::Netcdf;
    const auto depthM = arguments.numberIfGiven("depth");
    std::vector<FieldPtr> fields = chooseFields(*source, arguments);
    Excerpts excerpts(arguments.region());
    std::vector<std::string> notes;
    for (FieldPtr& field : fields) {
        for (const std::string& note : notesOn(field->info(), depthM || !maps)) {
            if (std::ranges::count(notes, note) == 0) notes.push_back(note);
        }
        if (!field->info().depth) {
            chooseLevel(field->info(), depthM);  // refuses a depth
        } else if (depthM || maps) {
            field = std::make_shared<DepthSlice>(field, depthM);
        }
        field = excerpts.of(field, chooseSteps(field->info(), arguments));
    }
    return planWriting(fields, source, arguments, notes);
}

const Registration registration({
    .name = "extract",
    .summary = "A variable, or a part of one, as CF NetCDF or GeoTIFF on its own grid",
    .parameters =
        {withHelp(variableParameter(),
                  "The variable, or several with commas between them; may be left out where only one fits"),
         timeParameter(),
         withHelp(depthParameter(),
                  "Depth below mean sea level, linear between levels. Default: all levels in NetCDF, the top "
                  "one in GeoTIFF"),
         regionParameter(), fieldOutputParameter()},
    .plan = planExtract,
});

}  // namespace
}  // namespace fluxscope
