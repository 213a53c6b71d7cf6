#include "data/source/remote_files.h"

#include <fnmatch.h>

#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/netcdf/opendap.h"
#include "data/remote/fetch.h"
#include "data/remote/link.h"
#include "data/remote/remote_bytes.h"
#include "data/source/file_index.h"
#include "data/source/paths.h"
#include "data/zarr/zarr_dataset.h"

namespace fluxscope {
namespace {

bool isNamedAsStore(const std::string& name) { return lowerCase(name).ends_with(".zarr"); }

// As THREDDS, Hyrax, GrADS and ERDDAP name their paths.
bool isNamedAsOpendap(const Address& address) {
    return std::ranges::any_of(split(lowerCase(address.path), "/"), [](const std::string& part) {
        return isOneOf(part, {"dodsc", "opendap", "dods", "griddap"});
    });
}

// A web server's index page hides the names that begin with a dot.
bool isStore(const Address& address) {
    const auto store = remoteStore(address);
    return store->open(".zmetadata") || store->open("zarr.json") || store->open(".zgroup");
}

std::vector<std::string> dataIn(const Address& folder, const std::vector<FolderEntry>& entries,
                                const std::string& glob) {
    std::vector<std::string> files;
    for (const FolderEntry& entry : entries) {
        const bool isData = entry.isFolder ? isNamedAsStore(entry.name)
                            : glob.empty() ? isNamedAsData(entry.name)
                                           : !isSidecar(entry.name);
        if (isData && fnmatch(glob.empty() ? "*" : glob.c_str(), entry.name.c_str(), FNM_PERIOD) == 0)
            files.push_back((folder / entry.name).text());
    }
    return files;
}

std::shared_ptr<const Dataset> openWhatIsThere(const Address& address) {
    if (isNamedAsStore(address.name()) || address.path.ends_with('/')) return openZarr(remoteStore(address));
    const bool triesOpendapFirst = isNamedAsOpendap(address);
    if (const auto served = triesOpendapFirst ? openOpendap(address) : nullptr) return served;
    BytesPtr file;
    std::exception_ptr refusal;
    try {
        file = openRemoteFile(address);
    } catch (const LinkFailure& failure) {
        if (failure.error.recovery != Recovery::None) throw;
        refusal = std::current_exception();
    }
    const Format format = file ? formatOf(*file) : Format::Unknown;
    if (const auto served = format == Format::Unknown && !triesOpendapFirst ? openOpendap(address) : nullptr)
        return served;
    if (refusal) std::rethrow_exception(refusal);
    if (!file)
        throw LinkFailure(Error("there is no file " + address.shown(), "check the address"), Recovery::None);
    return openDataset(file, format);
}

// A model writes the bounds of each step as a chunk of its own, between the maps: a request for each.
void dropSlowBounds(Header& header) {
    constexpr size_t mostChunks = 64;
    std::vector<std::string> slow;
    for (Variable& axis : header.variables) {
        const Variable* bounds = header.variable(axis.text("bounds"));
        if (!bounds || bounds->chunkShape.empty() || !contains(axis.text("units"), " since ") ||
            bounds->dimensions[0].length <= mostChunks * bounds->chunkShape[0])
            continue;
        slow.push_back(bounds->name);
        axis.attributes.erase("bounds");
        header.attributes[provisionalMark] = {};
    }
    std::erase_if(header.variables,
                  [&](const Variable& variable) { return std::ranges::count(slow, variable.name) > 0; });
}

}  // namespace

std::vector<std::string> expandAddress(const std::string& text) {
    Address address(text);
    if (!isOneOf(address.scheme, {"http", "https", "s3", "gs", "webhdfs", "swebhdfs"}) ||
        address.host.empty()) {
        throw Error(
            address.shown() + " is not an address that can be opened",
            "begin it with ssh://HOST, https://HOST, s3://BUCKET, gs://BUCKET or webhdfs://HOST:PORT");
    }
    throwIfRedacted(address);
    const std::string name = address.name();
    const bool isGlob = name.find_first_of("*?[") != std::string::npos;
    if (!isGlob && (isNamedAsStore(name) || isNamedAsData(name) ||
                    (isNamedAsOpendap(address) && !address.path.ends_with('/'))))
        return {text};

    const Address folder = isGlob ? address.parent() : address;
    std::optional<std::vector<FolderEntry>> entries;
    try {
        if (!isGlob && isStore(address)) return {(address / "").text()};
        entries = listRemoteFolder(folder);
    } catch (const LinkFailure& failure) {
        // What lies under a file is refused in many ways.
        if (isGlob || address.path.ends_with('/') ||
            (failure.error.recovery == Recovery::Retry && address.isWeb()))
            throw;
    }

    if (std::vector files =
            entries ? dataIn(folder, *entries, isGlob ? name : "") : std::vector<std::string>();
        !files.empty())
        return files;
    if (!isGlob && !address.path.ends_with('/')) return {text};
    throw Error(entries ? "there are no data files at " + address.shown()
                        : folder.shown() + " is not there, or cannot be listed",
                "check the address, or name the files");
}

std::shared_ptr<const Dataset> openRemoteDataset(const std::string& address, bool isFirst,
                                                 bool skipsSlowBounds) {
    std::shared_ptr<const Dataset> dataset;
    withSecondLook([&] { dataset = openWhatIsThere(Address(address)); });
    Header header = dataset->header();
    if (skipsSlowBounds) dropSlowBounds(header);
    return withCoordinatesAtHand(dataset, std::move(header), isFirst ? size_t{64} << 20 : size_t{256} << 10);
}

}  // namespace fluxscope
