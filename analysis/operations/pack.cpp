// A copy of a source that is quick to stream.
#include "data/write/pack.h"

#include <algorithm>

#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/writing.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/ssh/far_source.h"
#include "data/write/excerpt.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// Currents that only rename other variables are derived again when the store is opened.
std::vector<FieldPtr> allFields(const Source& source) {
    if (source.fields.empty()) return {source.field("")};  // which says why there is none
    std::vector<FieldPtr> fields = source.fields;
    if (!source.currents) return fields;
    const auto isStored = [&](const FieldPtr& current) {
        const FieldInfo& ours = current->info();
        return std::ranges::any_of(source.fields, [&](const FieldPtr& other) {
            const FieldInfo& its = other->info();
            return other != current && its.standardName == ours.standardName && its.grid == ours.grid &&
                   its.depth == ours.depth && its.time == ours.time;
        });
    };
    if (isStored(source.currents->east) && isStored(source.currents->north)) {
        std::erase(fields, source.currents->east);
        std::erase(fields, source.currents->north);
    }
    return fields;
}

// Of a file, or of the newest in a store.
int64_t lastChange(const fs::path& path) {
    std::error_code error;
    fs::file_time_type newest = last_write_time(path, error);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path, error)) {
        newest = std::max(newest, entry.last_write_time(error));
    }
    return newest.time_since_epoch().count();
}

// Only an SSH host vouches for all of a source at once. Without that, a pack is resumed only within one job.
std::string remoteVersionOf(const Source& source, const Arguments& arguments) {
    const std::string version = source.far ? source.far->version() : arguments.job();
    return version.empty() ? std::to_string(std::chrono::system_clock::now().time_since_epoch().count())
                           : version;
}

std::string identityOf(const Source& source, const Arguments& arguments) {
    json identity{source.spec.overrides, arguments.text("time")};
    std::error_code error;
    if (std::ranges::any_of(source.files, isAddress)) identity.push_back(remoteVersionOf(source, arguments));
    for (const std::string& file : source.files) {
        if (!isAddress(file))
            identity.push_back(
                {fs::canonical(file, error).string(), fs::file_size(file, error), lastChange(file)});
    }
    return identity.dump(-1, ' ', false, json::error_handler_t::replace);
}

PackRequest requestOf(const Source& source, const Arguments& arguments) {
    PackRequest request{.fields = arguments.has("var") ? chooseFields(source, arguments) : allFields(source),
                        .path = arguments.text("output"),
                        .append = arguments.has("append"),
                        .provenance = provenanceOf(source, arguments),
                        .identity = identityOf(source, arguments)};
    const std::string name = lowerCase(request.path);
    if (!name.ends_with(".zarr") && !name.ends_with(".zarr/")) {
        throw Error(request.path + " does not name a store",
                    "end it with .zarr, or use `fluxscope extract` for NetCDF");
    }
    if (arguments.has("chunks"))
        request.chunking = arguments.text("chunks") == "series" ? Chunking::Series : Chunking::Maps;
    Excerpts excerpts;
    for (FieldPtr& field : request.fields) {
        if (field->info().time) field = excerpts.of(field, chooseSteps(field->info(), arguments));
    }
    return request;
}

Plan planPack(const SourcePtr& source, const Arguments& arguments) {
    const PackRequest request = requestOf(*source, arguments);
    const auto job = std::make_shared<const PackJob>(request);
    const int partCount = std::clamp(job->taskCount(), 1, partsFor(bytesToRead(request.fields)));
    const auto runPart = [job, partCount](int part, const Progress& progress) {
        // Dealt in turn, since neighbouring tasks are alike in size.
        const int count = (job->taskCount() - part + partCount - 1) / partCount;
        for (int k = 0; k < count; ++k) {
            const Progress own{progress.stop,
                               [&](double fraction) { progress.advanceTo((k + fraction) / count); }};
            own.advanceTo(0);
            job->runTask(part + k * partCount, own);
        }
        return json();
    };
    const auto merge = [job, source, arguments](std::span<const json>) {
        // Parts leave their work in the store, where some may have been removed since.
        for (int task = 0; task < job->taskCount(); ++task) job->runTask(task, {currentErrand.stop});
        Result result{.notes = job->finish()};
        std::vector<std::string> skipped;
        for (const SkippedVariable& variable : source->skipped) skipped.push_back(variable.name);
        if (!skipped.empty() && !arguments.has("var")) {
            result.notes.push_back(
                "Left out what cannot be read (`fluxscope info` says why): " + join(skipped) + ".");
        }
        if (job->taskCount() > 0) result.notes.push_back("Wrote " + arguments.text("output") + ".");
        return result;
    };
    return {partCount, runPart, merge, bytesToRead(request.fields)};
}

const Registration registration({
    .name = "pack",
    .summary = "A lossless copy as plain Zarr, with coarser levels for streaming. If it is stopped, the same "
               "command resumes it",
    .parameters = {{.name = "var",
                    .type = Parameter::Type::Variable,
                    .help = "The variable, or several with commas between them. Default: all"},
                   timeParameter(),
                   {.name = "chunks",
                    .type = Parameter::Type::Choice,
                    .help = "Whether maps or time series are to be quick to read. Default: maps",
                    .choices = {"maps", "series"}},
                   {.name = "append",
                    .type = Parameter::Type::Flag,
                    .help = "Add later steps to the store, if it exists"},
                   {.name = "output",
                    .type = Parameter::Type::File,
                    .help = "The store to write: a folder that ends in .zarr",
                    .required = true,
                    .choices = {".zarr", ".zarr/"}}},
    .plan = planPack,
});

}  // namespace
}  // namespace fluxscope
