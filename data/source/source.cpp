#include "data/source/source.h"

#include <algorithm>
#include <set>

#include "data/cf/interpreter.h"
#include "data/core/text.h"
#include "data/source/currents.h"
#include "data/source/open_datasets.h"
#include "data/source/paths.h"
#include "data/source/series.h"

namespace fluxscope {
namespace {

// Two models or ensemble members can follow each other in time and still not be one series.
void checkSameRun(const Dataset& first, const Dataset& other) {
    for (const char* key : {"source_id", "model_id", "variant_label", "realization"}) {
        const auto a = first.header().attributes.find(key);
        const auto b = other.header().attributes.find(key);
        if (a == first.header().attributes.end() || b == other.header().attributes.end()) continue;
        if (a->second.text == b->second.text) continue;
        throw Error(first.path() + " and " + other.path() + " differ in their " + key + " (" +
                        a->second.text + " and " + b->second.text + ")",
                    "open them separately");
    }
}

bool isSkipped(const Source& source, const std::string& name) {
    return std::ranges::count(source.skipped, name, &SkippedVariable::name) > 0;
}

// The pieces of each variable, in the order in which the variables first appear.
std::vector<std::vector<StoredField>> readFiles(Source& source, const Progress& progress) {
    Interpreter interpreter(source.spec.overrides);
    std::vector<std::vector<StoredField>> variables;
    std::map<std::string, size_t> places;
    const auto datasets = openDatasets(source.files, progress);
    const auto& first = datasets.front();
    for (size_t k = 0; k < datasets.size(); ++k) {
        progress.throwIfCancelled();
        const auto& dataset = datasets[k];
        checkSameRun(*first, *dataset);
        Interpretation found = interpreter.interpret(dataset);
        for (StoredField& field : found.fields) {
            const auto [place, isNew] = places.emplace(field.info.name, variables.size());
            if (isNew) variables.emplace_back();
            variables[place->second].push_back(std::move(field));
        }
        for (SkippedVariable& variable : found.skipped) {
            if (k > 0) variable.reason = "in " + dataset->path() + ", " + variable.reason;
            if (!isSkipped(source, variable.name)) source.skipped.push_back(std::move(variable));
        }
    }
    interpreter.throwIfOverridesUnused();
    for (const auto& [key, attribute] : first->header().attributes) source.attributes[key] = attribute.text;
    return variables;
}

}  // namespace

FieldPtr Source::field(std::string_view name) const {
    if (name.empty() && fields.size() == 1) return fields[0];
    std::vector<std::string> names;
    for (const FieldPtr& candidate : fields) {
        if (candidate->info().name == name) return candidate;
        names.push_back(candidate->info().name);
    }
    for (const SkippedVariable& variable : skipped) {
        if (variable.name == name || (fields.empty() && name.empty())) {
            throw Error(variable.name + " cannot be read: " + variable.reason, {}, variable.questions);
        }
    }
    const std::string where = files.size() == 1 ? files[0] : "the source";
    if (fields.empty())
        throw Error(where + " has no variable on a grid", "see `fluxscope info` for what it holds");
    throw Error(where + (name.empty() ? " has several variables" : " has no variable " + std::string(name)),
                "choose one with --var: " + join(names));
}

SourcePtr openSource(const SourceSpec& spec, const Progress& progress) {
    const auto source = std::make_shared<Source>();
    source->spec = spec;
    source->files = expandPaths(spec.paths);
    std::vector<std::vector<StoredField>> variables = readFiles(*source, progress);

    std::set<std::string> filesWithTime;
    for (const std::vector<StoredField>& pieces : variables) {
        for (const StoredField& piece : pieces) {
            if (piece.info.time) filesWithTime.insert(piece.dataset->path());
        }
    }
    std::map<std::string, AxisSigns> signs;
    for (std::vector<StoredField>& pieces : variables) {
        const std::string name = pieces[0].info.name;
        if (isSkipped(*source, name)) continue;  // in another file; the rest would be a series with a hole
        signs[name] = pieces[0].signs;
        const bool filesHaveTime = std::ranges::all_of(
            pieces, [&](const StoredField& piece) { return filesWithTime.contains(piece.dataset->path()); });
        try {
            source->fields.push_back(joinSeries(std::move(pieces), filesHaveTime));
        } catch (const Error& error) {
            source->skipped.push_back({name, error.what(), error.questions});
        }
    }
    addCurrents(*source, signs);
    progress.advanceTo(1);
    return source;
}

}  // namespace fluxscope
