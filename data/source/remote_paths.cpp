#include "data/source/remote_paths.h"

#include <fnmatch.h>

#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/remote/fetch.h"
#include "data/remote/link.h"
#include "data/remote/remote_bytes.h"
#include "data/source/formats.h"
#include "data/source/paths.h"

namespace fluxscope {
namespace {

using Addresses = std::vector<std::string>;

constexpr const char* globMarks = "*?[{";

// A web server's index page hides the names that begin with a dot, and some deny them.
bool isStore(const Address& address) {
    const auto store = remoteStore(address);
    return std::ranges::any_of(std::array{".zmetadata", "zarr.json", ".zgroup"}, [&](const char* marker) {
        try {
            return store->open(marker) != nullptr;
        } catch (const LinkFailure& failure) {
            if (!isRefusal(failure)) throw;
            return false;
        }
    });
}

// What is not named as data is looked into.
Addresses dataIn(const Address& folder, const std::vector<FolderEntry>& entries) {
    Addresses found(entries.size());
    overlapEach(entries.size(), mostRequestsInFlight, [&](int k) {
        const auto& [name, isFolder, bytes] = entries[k];
        const Address child = folder / name;
        if (isSidecar(name) || name.starts_with('.')) return;
        if (isFolder ? isNamedAsStore(name) : isNamedAsData(name)) {
            found[k] = child.text();
        } else if (isFolder) {
            if (isStore(child)) found[k] = (child / "").text();
        } else if (const BytesPtr file = openRemoteFile(child)) {
            if (const Format format = formatOf(*file); format != Format::Unknown && format != Format::Zip)
                found[k] = child.text();
        }
    });
    std::erase(found, "");
    return found;
}

// With no glob in it.
Addresses expandPlain(const Address& address) {
    const bool isFolder = address.path.ends_with('/');
    if (isNamedAsStore(address.name()) ||
        (!isFolder && (isNamedAsData(address.name()) || isNamedAsOpendap(address))))
        return {address.text()};
    if (isStore(address)) return {(address / "").text()};
    std::optional<std::vector<FolderEntry>> entries;
    try {
        entries = listRemoteFolder(address);
    } catch (const LinkFailure& failure) {
        // A listing of a file is refused in many ways.
        if (isFolder || !isRefusal(failure) || (!address.isWeb() && !openRemoteFile(address))) throw;
    }
    if (Addresses files = entries ? dataIn(address, *entries) : Addresses(); !files.empty()) return files;
    if (!isFolder) return {address.text()};
    throw Error(entries ? "there are no data files at " + address.shown()
                        : address.shown() + " is not there, or cannot be listed",
                "check the address, or name the files");
}

bool matches(const std::string& pattern, const std::string& name) {
    const size_t open = pattern.find('{');
    const size_t close = pattern.find('}', open);
    if (close == std::string::npos) return fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
    return std::ranges::any_of(
        split(pattern.substr(open + 1, close - open - 1), ","), [&](const std::string& choice) {
            return matches(pattern.substr(0, open) + choice + pattern.substr(close + 1), name);
        });
}

// A name that exists stands for itself, whatever marks are in it.
void addMatches(const Address& folder, std::span<const std::string> patterns, Addresses& files) {
    const auto entries = listRemoteFolder(folder);
    if (!entries)
        throw Error(folder.shown() + " is not there, or cannot be listed",
                    "check the address, or name the files");
    const bool isLiteral = std::ranges::count(*entries, patterns[0], &FolderEntry::name) > 0;
    for (const auto& [name, isFolder, bytes] : *entries) {
        if (isLiteral ? name != patterns[0] : !matches(patterns[0], name)) continue;
        if (patterns.size() > 1) {
            if (isFolder) addMatches(folder / name, patterns.subspan(1), files);
        } else if (isFolder) {
            std::ranges::copy(expandPlain(folder / name / ""), std::back_inserter(files));
        } else if (!isSidecar(name)) {
            files.push_back((folder / name).text());
        }
    }
}

}  // namespace

bool isNamedAsStore(const std::string& name) { return lowerCase(name).ends_with(".zarr"); }

bool isNamedAsOpendap(const Address& address) {
    return address.scheme.starts_with("http") &&
           std::ranges::any_of(split(lowerCase(address.path), "/"), [](const std::string& part) {
               return isOneOf(part, {"dodsc", "opendap", "dods", "griddap"});
           });
}

std::vector<std::string> expandAddress(const std::string& text) {
    const Address address(text);
    if (!isOneOf(address.scheme, {"http", "https", "s3", "gs", "webhdfs", "swebhdfs"}) ||
        address.host.empty()) {
        throw Error(
            address.shown() + " is not an address that can be opened",
            "begin it with ssh://HOST, https://HOST, s3://BUCKET, gs://BUCKET or webhdfs://HOST:PORT");
    }
    if (!address.isWeb() && !(address.userInfo + address.query).empty())
        throw Error("credentials do not belong in " + address.shown(),
                    "give them in the environment, or use a signed https:// address");
    throwIfRedacted(address);
    const size_t mark = address.path.find_first_of(globMarks);
    if (mark == std::string::npos) return expandPlain(address);

    Address folder = address;
    folder.path.resize(address.path.rfind('/', mark) + 1);
    std::vector<std::string> patterns = split(address.path.substr(folder.path.size()), "/");
    for (std::string& pattern : patterns) pattern = address.isWeb() ? percentDecoded(pattern) : pattern;
    Addresses files;
    addMatches(folder, patterns, files);
    if (files.empty()) throw Error("there are no data files at " + address.shown(), "check the address");
    return files;
}

}  // namespace fluxscope
