#include "data/source/source.h"
#include "data/library/overview.h"

#include <algorithm>
#include <set>

#include "data/archive/mosaic.h"
#include "data/cf/companions.h"
#include "data/cf/interpreter.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/field/derived.h"
#include "data/remote/address.h"
#include "data/source/currents.h"
#include "data/source/formulas.h"
#include "data/source/masks.h"
#include "data/source/open_datasets.h"
#include "data/source/paths.h"
#include "data/source/remote_files.h"
#include "data/source/same_run.h"
#include "data/source/series.h"
#include "data/source/terrain.h"
#include "data/ssh/far_source.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

bool isSkipped(const Source& source, const std::string& name) {
    return std::ranges::count(source.skipped, name, &SkippedVariable::name) > 0;
}

// The pieces of each variable, in the order in which the variables first appear.
std::vector<std::vector<StoredField>> readFiles(Source& source, const Progress& progress, Purpose purpose) {
    Interpreter interpreter(withoutFormulas(source.spec.overrides));
    std::vector<std::vector<StoredField>> variables;
    std::map<std::string, size_t> places;
    const std::vector<DatasetPtr> datasets =
        withCompanions(openDatasets(source.files, progress, purpose == Purpose::FirstLook));
    for (std::string& file : source.files) file = withoutSecrets(file);
    const auto& first = datasets.front();
    checkSameRun(datasets);
    for (size_t k = 0; k < datasets.size(); ++k) {
        progress.throwIfCancelled();
        const auto& dataset = datasets[k];
        source.isProvisional |= dataset->header().attributes.contains(provisionalMark);
        Interpretation found = interpreter.interpret(dataset);
        for (StoredField& field : found.fields) {
            const auto [place, isNew] = places.emplace(field.info.name, variables.size());
            if (isNew) variables.emplace_back();
            if (!isNew) field.variable.attributes.clear();  // a long series would hold many copies
            variables[place->second].push_back(std::move(field));
        }
        for (SkippedVariable& variable : found.skipped) {
            if (k > 0) variable.fault = variable.fault.after("in " + dataset->path() + ", ");
            if (!isSkipped(source, variable.name)) source.skipped.push_back(std::move(variable));
        }
    }
    interpreter.throwIfOverridesUnused();
    if (purpose == Purpose::Serving) source.gridRecipes = std::move(interpreter).gridRecipes();
    for (const auto& [key, attribute] : first->header().attributes) source.attributes[key] = attribute.text;
    return variables;
}

std::vector<Joined> joinAll(std::vector<std::vector<StoredField>> variables, Source& source) {
    std::set<std::string> filesWithTime;
    for (const std::vector<StoredField>& pieces : variables) {
        for (const StoredField& piece : pieces) {
            if (piece.info.time) filesWithTime.insert(piece.dataset->path());
        }
    }
    std::vector<Joined> joined;
    for (std::vector<StoredField>& pieces : variables) {
        const std::string name = pieces[0].info.name;
        if (isSkipped(source, name)) continue;  // in another file; the rest would be a series with a hole
        Joined variable = {nullptr, pieces[0].variable, pieces[0].signs, pieces[0].terrain};
        bool filesHaveTime = false;
        for (const StoredField& piece : pieces) {
            filesHaveTime |= filesWithTime.contains(piece.dataset->path());
            if (piece.packing.fault()) variable.fault = piece.packing.fault();
        }
        try {
            variable.field = joinSeries(std::move(pieces), filesHaveTime);
            joined.push_back(std::move(variable));
        } catch (const Error& error) {
            source.skipped.push_back({name, error});
        }
    }
    return joined;
}

}  // namespace

FieldPtr upward(const FieldPtr& field) {
    FieldInfo info = field->info();
    if (info.positive != Positive::Down || !crossesTheSurface(info)) return field;
    info.positive = Positive::Up;
    info.assumptions.emplace_back("It is stored positive down, and given here positive into the air.");
    return cellwiseField(info, [field](const Box& box, std::span<float> values) {
        field->read(box, values);
        for (float& value : values) value = 0 - value;  // which, unlike a minus sign, leaves zero positive
    });
}

FieldPtr Source::field(std::string_view name) const {
    if (name.empty() && fields.size() == 1) return fields[0];
    const auto isOwn = [](const FieldPtr& each) { return !each->info().isCompanion(); };
    if (name.empty() && std::ranges::count_if(fields, isOwn) == 1)
        return *std::ranges::find_if(fields, isOwn);
    std::vector<std::string> names;
    for (const FieldPtr& candidate : fields) {
        if (candidate->info().name == name) return candidate;
        names.push_back(candidate->info().name);
    }
    // A group may be left out where that leaves no doubt.
    if (std::ranges::count(names, name, baseName) == 1)
        return fields[std::ranges::find(names, name, baseName) - names.begin()];
    for (const SkippedVariable& variable : skipped) {
        if (variable.name == name || (fields.empty() && name.empty())) {
            throw variable.fault.after(variable.name + " cannot be read: ");
        }
    }
    const std::string where = files.size() == 1 ? files[0] : "the source";
    if (fields.empty())
        throw Error(where + " has no variable on a grid", "see `fluxscope info` for what it holds");
    throw Error(where + (name.empty() ? " has several variables" : " has no variable " + std::string(name)),
                "choose one with --var: " + join(names));
}

FieldPtr Source::companion(const FieldInfo& of, const std::string& role) const {
    const auto found = std::ranges::find_if(fields, [&](const FieldPtr& each) {
        return each->info().attribute(role) == of.name && areAlike(*each->info().grid, *of.grid);
    });
    return found == fields.end() ? nullptr : *found;
}

FieldPtr Source::reported(std::string_view name) const {
    const FieldPtr stored = field(name);
    return negated.contains(stored) ? negated.at(stored) : stored;
}

SourcePtr openSource(const SourceSpec& spec, const Progress& progress, Purpose purpose) {
    const ErrandScope errand(progress.stop);
    if (std::ranges::count(spec.paths, "ssh", schemeOf) > 0) return openFarSource(spec);
    const auto source = std::make_shared<Source>();
    source->spec = spec;
    if (spec.paths.size() == 1 && isLibrary(spec.paths[0])) {
        source->files = spec.paths;
        source->library = std::make_shared<const Overview>(overviewOf(spec.paths[0]));
        source->fields = {source->library->field()};
        return source;
    }
    const std::optional<Archive> archive = spec.paths.size() == 1 ? Archive::at(spec.paths[0]) : std::nullopt;
    source->files = archive ? std::vector{withoutSecrets(spec.paths[0])} : expandPaths(spec.paths);
    if (archive) addLayers(*archive, *source);
    std::vector<Joined> variables =
        archive ? std::vector<Joined>() : joinAll(readFiles(*source, progress, purpose), *source);
    applyMasks(variables);
    const FaceCurrents faces = findFaceCurrents(variables);
    addCurrents(variables, source->skipped);
    applyTerrain(variables);
    for (const Joined& variable : variables) {
        if (variable.fault) source->skipped.push_back({variable.info().name, *variable.fault});
        if (!variable.fault) source->fields.push_back(variable.field);
    }
    addFormulas(*source);
    for (const FieldPtr& field : source->fields) {
        if (const FieldPtr turned = upward(field); turned != field) source->negated[field] = turned;
    }
    linkCurrents(*source, faces);
    progress.advanceTo(1);
    return source;
}

}  // namespace fluxscope
