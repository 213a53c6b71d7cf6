#include "data/write/places.h"

#include <fstream>
#include <sstream>

#include "data/core/atomic_file.h"
#include "data/device/parallel.h"
#include "data/remote/buckets.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

std::string textOf(const Bytes& bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

}  // namespace

bool isInBucket(const std::string& place) { return isAddress(place) && isBucket(Address(place)); }

void putAt(const std::string& place, const std::string& bytes) {
    if (isInBucket(place))
        return putObject(Address(place), [&] { return std::make_unique<std::istringstream>(bytes); });
    std::error_code error;
    fs::create_directories(fs::path(place).parent_path(), error);
    writeTextAtomically(place, bytes);
}

std::optional<std::string> bytesAt(const std::string& place) {
    if (!isInBucket(place)) return textIn(place);
    const Fetched fetched = fetch(Address(place), std::nullopt);
    return fetched.outcome == Fetched::Found ? std::optional(textOf(fetched.bytes)) : std::nullopt;
}

std::string bytesAt(const std::string& place, uint64_t offset, uint64_t length) {
    std::string bytes(length, 0);
    if (length > 0 && isInBucket(place))
        bytes = textOf(fetch(Address(place), ByteRange{offset, length}).bytes);
    const bool isRead =
        isInBucket(place) ||
        std::ifstream(place, std::ios::binary).seekg(offset).read(bytes.data(), length).good();
    if (!isRead || bytes.size() != length)
        throw Error(place + " cannot be read to its end", "check that it is readable, and not being changed");
    return bytes;
}

std::vector<std::string> namesIn(const std::string& folder) {
    std::vector<std::string> names;
    if (isInBucket(folder)) {
        for (const FolderEntry& entry :
             listRemoteFolder(Address(folder)).value_or(std::vector<FolderEntry>()))
            names.push_back(entry.name);
        return names;
    }
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
        names.push_back(entry.path().filename());
    return names;
}

std::vector<PlacedFile> filesAt(const std::string& place) {
    std::vector<PlacedFile> files;
    std::error_code error;
    if (isInBucket(place)) {
        for (const FolderEntry& entry :
             listRemoteFolder(Address(place)).value_or(std::vector<FolderEntry>())) {
            const std::string own = (Address(place) / entry.name).text();
            std::ranges::copy(entry.isFolder ? filesAt(own) : std::vector<PlacedFile>{{own, entry.bytes}},
                              std::back_inserter(files));
        }
        if (!files.empty()) return files;
        const Fetched start = fetch(Address(place), ByteRange{0, 1});
        if (start.outcome == Fetched::Found) files.push_back({place, start.size});
    } else if (fs::is_directory(place, error)) {
        for (const fs::directory_entry& entry :
             fs::recursive_directory_iterator(place, fs::directory_options::follow_directory_symlink)) {
            if (entry.is_regular_file(error)) files.push_back({entry.path(), entry.file_size()});
        }
    } else if (fs::is_regular_file(place, error)) {
        files.push_back({place, fs::file_size(place)});
    }
    return files;
}

void removeAt(const std::string& place) {
    if (!isInBucket(place)) return void(fs::remove_all(place));
    const std::vector<PlacedFile> files = filesAt(place);
    overlapEach(files.size(), 8, [&](int n) { removeObject(Address(files[n].place)); });
}

void upload(const std::string& path, const std::string& address) {
    const std::vector<PlacedFile> files = filesAt(path);
    for (const bool isHidden : {false, true}) {
        overlapEach(files.size(), 8, [&](int n) {
            const std::string& file = files[n].place;
            if (fs::path(file).filename().string().starts_with('.') != isHidden) return;
            putObject(Address(address + file.substr(path.size())),
                      [&] { return std::make_unique<std::ifstream>(file, std::ios::binary); });
        });
    }
}

}  // namespace fluxscope
