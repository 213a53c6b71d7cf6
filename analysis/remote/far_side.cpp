#include "analysis/remote/far_side.h"

#include "analysis/cluster/desk.h"
#include "analysis/remote/far_run.h"
#include "data/core/text.h"
#include "data/source/file_index.h"
#include "data/source/paths.h"
#include "data/ssh/far_source.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

// Of all that the values depend on. A store's chunks are too many to look at, so there it is of the metadata
// only.
std::string stampOf(const std::vector<std::string>& files, const SourceSpec& spec) {
    std::string stamp =
        fluxscope::stampOf("/proc/self/exe", Format::Unknown) + frameOf({{"set", spec.overrides}});
    for (const std::string& file : files) {
        // Each look takes a while on a cluster's file system.
        const bool mayHaveSidecars =
            !isNamedAsData(file) || contains(lowerCase(fs::path(file).extension().string()), "tif");
        stamp += file + fluxscope::stampOf(file, mayHaveSidecars ? Format::Tiff : Format::Unknown);
        if (fs::is_directory(file))
            stamp += fluxscope::stampOf(file + "/.zmetadata", Format::Zarr) +
                     fluxscope::stampOf(file + "/zarr.json", Format::Zarr);
    }
    return digestOf(stamp);
}

Message list(const std::string& path) {
    constexpr size_t mostEntries = 200'000;
    std::error_code error;
    const fs::path folder = (fs::path(underHome(path)) / "").lexically_normal();
    Message entries = Message::array();
    for (fs::directory_iterator at(folder, error); !error && at != end(at); at.increment(error)) {
        if (entries.size() == mostEntries)
            throw Error(folder.string() + " has over 200,000 entries", "type a glob for its files");
        std::error_code ignored;
        const uint64_t bytes = at->is_regular_file(ignored) ? at->file_size(ignored) : 0;
        entries.push_back({at->path().filename().string(), at->is_directory(ignored), bytes});
    }
    if (error)
        throw Error(folder.string() + " cannot be listed: " + error.message(),
                    "check its path and its permissions");
    return {{"path", folder.string()}, {"entries", entries}};
}

Message read(const Field& field, const Box& box) {
    checkBox(field.info(), box, box.size());
    if (box.size() > mostValuesInFarRead) throw Error("a read is too long");
    std::vector<float> values(box.size());
    field.read(box, values);
    return packSamples(std::as_bytes(std::span(values)), sizeof(float));
}

}  // namespace

Message FarSide::answer(const Message& request, const Progress& progress) {
    const std::string ask = request.at("ask");
    if (ask == "list") return list(request.at("path"));
    if (ask == "jobs") return answerAtDesk(request);
    if (ask == "open") return open(request, progress);
    const std::shared_ptr<const Open> open = find(request);
    try {
        if (ask == "grid") return open->described.largeGrids.at(request.at("digest"));
        if (ask == "read")
            return read(*open->described.fields.at(request.at("field")), boxFrom(request.at("box")));
        return answerRun(request, open->source, progress);
    } catch (const Error&) {
        if (stampOf(open->source->files, open->source->spec) != open->stamp) return {};
        throw;
    }
}

Message FarSide::open(const Message& request, const Progress& progress) {
    SourceSpec spec = {request.at("paths"), request.at("overrides")};
    for (std::string& path : spec.paths) path = underHome(path);
    // Taken first, so that a change during the opening cannot be cached under the newer stamp.
    const std::vector<std::string> files = expandPaths(spec.paths);
    const std::string stamp = stampOf(files, spec);
    const SourcePtr source = openSource(spec, {progress.stop}, Purpose::Serving);
    const auto open = std::make_shared<const Open>(source, describeSource(*source), stamp);
    const std::scoped_lock lock(mutex_);
    sources_[request.at("source")] = open;
    return {{"description", open->described.message},
            {"stamp", stamp},
            {"isVersioned",
             std::ranges::none_of(files, [](const std::string& file) { return fs::is_directory(file); })}};
}

std::shared_ptr<const FarSide::Open> FarSide::find(const Message& request) {
    const std::scoped_lock lock(mutex_);
    return sources_.at(request.at("source"));
}

void FarSide::close(uint64_t source) {
    const std::scoped_lock lock(mutex_);
    sources_.erase(source);
}

}  // namespace fluxscope
