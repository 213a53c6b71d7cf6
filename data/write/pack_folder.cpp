#include "data/write/pack_folder.h"

#include <sys/file.h>

#include <fstream>

#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/zarr/packed_format.h"
#include "data/zarr/zarr_nodes.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

void check(const std::error_code& error, const fs::path& path) {
    if (error)
        throw Error(path.string() + " cannot be written: " + error.message(),
                    "check its folder and the free space");
}

fs::path made(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    check(error, folder);
    return folder;
}

bool isThere(const fs::path& path) {
    std::error_code error;
    return exists(path, error);
}

// The job's name, then the folders that it has added to the store.
std::vector<std::string> jobLines(const fs::path& store) {
    std::ifstream file(store / packed::workFolder / "job");
    std::vector<std::string> lines;
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    return lines;
}

}  // namespace

json PackFolder::committedIn(const std::string& path) {
    const fs::path folder(path);
    checkFolderOf(folder.has_filename() ? folder : folder.parent_path());
    std::error_code error;
    if (!isThere(folder) || (is_directory(folder, error) && is_empty(folder, error))) return {};
    if (isThere(folder / ".zmetadata")) {
        if (packedRecord(readZarrNodes(*folderStore(path)), path)) {
            return json::parse(std::ifstream(folder / ".zmetadata"), nullptr, false).at("metadata");
        }
    } else if (isThere(folder / packed::workFolder) && !isThere(folder / ".zgroup")) {
        return {};
    }
    throw Error(path + " exists, and is not a store that `fluxscope pack` made", "choose another name");
}

std::string PackFolder::unfinishedJobIn(const std::string& path) {
    const std::vector<std::string> lines = jobLines(path);
    return lines.empty() ? "" : lines[0];
}

PackFolder::PackFolder(const std::string& path, const std::string& job,
                       const std::vector<std::string>& newFolders)
    : path_(path), work_(path_ / packed::workFolder), folder_(made(path_), O_RDONLY | O_DIRECTORY) {
    // Many cluster file systems have no locks, and give another error.
    const bool busy = flock(folder_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!busy && unfinishedJobIn(path) != job) startAfresh(job, newFolders);
    flock(folder_.number(), LOCK_SH);
    if (unfinishedJobIn(path) != job)
        throw Error("another `fluxscope pack` is writing " + path, "wait for it to end");
}

void PackFolder::startAfresh(const std::string& job, const std::vector<std::string>& newFolders) const {
    std::error_code error;
    const std::vector<std::string> before = jobLines(path_);
    const bool committed = isThere(path_ / ".zmetadata");
    // What an abandoned append leaves lies past the last step, where it is never read.
    for (size_t k = 1; k < before.size() && !committed; ++k) {
        if (before[k].empty() || before[k].starts_with('.') || contains(before[k], "/")) continue;
        fs::remove_all(path_ / before[k], error);
    }
    // The marks go after the name of their job, and before the next job's is written.
    fs::remove(made(work_) / "job", error);
    for (const fs::directory_entry& entry : fs::directory_iterator(work_)) {
        fs::remove_all(entry, error);
        check(error, entry);
    }
    writeTextAtomically(work_ / "job", job + "\n" + join(newFolders, "\n"));
}

bool PackFolder::isDone(int task) const { return isThere(work_ / ("done-" + std::to_string(task))); }

void PackFolder::markDone(int task) const {
    Descriptor(work_ / ("done-" + std::to_string(task)), O_WRONLY | O_CREAT).close();
}

std::string PackFolder::scratchName() const { return work_ / ("part-" + randomName()); }

void PackFolder::put(const std::string& key, std::span<const std::byte> bytes) const {
    const fs::path target = path_ / key;
    const std::string temporary = scratchName();
    Descriptor file(temporary, O_WRONLY | O_CREAT | O_EXCL);
    file.append(bytes);
    // A power cut must not cost what was there before.
    if (isThere(target) || key == ".zmetadata") file.check(fsync(file.number()) == 0);
    file.close();
    made(target.parent_path());
    std::error_code error;
    fs::rename(temporary, target, error);
    check(error, target);
}

void PackFolder::putJson(const std::string& key, const json& document) const {
    // Zarr 2 for Python reads only ASCII.
    const std::string text = document.dump(-1, ' ', true, json::error_handler_t::replace);
    put(key, std::as_bytes(std::span(text)));
}

void PackFolder::commit(const json& documents) const {
    folder_.check(syncfs(folder_.number()) == 0);
    putJson(".zmetadata", {{"zarr_consolidated_format", 1}, {"metadata", documents}});
    // For readers that pass over consolidated metadata. They see no store until its .zgroup is there.
    for (const auto& [key, document] : documents.items()) {
        if (key != ".zgroup") putJson(key, document);
    }
    putJson(".zgroup", documents.at(".zgroup"));
    std::error_code error;
    fs::remove_all(work_, error);
}

}  // namespace fluxscope
