#include "data/library/library.h"

#include <pwd.h>
#include <sys/file.h>

#include <chrono>
#include <format>
#include <nlohmann/json.hpp>
#include <thread>

#include "data/core/atomic_file.h"
#include "data/core/progress.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/remote/address.h"
#include "data/source/paths.h"
#include "data/write/places.h"

namespace fluxscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Heading, variable, heading, quantity, position)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin, key, path, sha256, options, firstStamp, lastStamp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batch, id, origin, headings, correctedIn, hasPlaces, files, first, last,
                                   measurementCount)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Version, number, parent, branch, created, user, command, summary, added,
                                   dropped)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int formatVersion = 1;

std::string versionFile(const std::string& folder, size_t number) {
    return std::format("{}/versions/{:06}.json", folder, number);
}

void flush(const fs::path& path) {
    const Descriptor file(path, O_RDONLY);
    file.check(fsync(file.number()) == 0 || errno == EINVAL);
}

void writeSafely(const fs::path& path, const json& document) {
    writeAtomically(path, [&](const std::string& temporary) {
        Descriptor file(temporary, O_WRONLY | O_CREAT);
        const std::string text = document.dump(1, ' ', false, json::error_handler_t::replace) + "\n";
        file.append(std::as_bytes(std::span(text)));
        file.check(fsync(file.number()) == 0);
        file.close();
    });
    flush(path.parent_path());
}

template <class Read>
auto readDocument(const std::string& path, const Read& read) try {
    return read(json::parse(textIn(path).value_or("")));
} catch (const json::exception& error) {
    throw Error(path + " is damaged: " + error.what(), "restore it from a copy");
}

// They become paths.
void checkNames(const Version& version, const std::string& file) {
    for (const Batch& batch : version.added) {
        std::string all = batch.id;
        for (const auto& [table, files] : batch.files) all += "/" + join(files, "/");
        if (contains(all, "..") || batch.id.empty())
            throw Error(file + " names files outside the library", "restore it from a copy");
    }
}

// Returns the file that its writers lock.
std::string made(const std::string& folder) {
    if (isAddress(folder)) checkFolderOf(folder);
    const std::vector<std::string> names = namesIn(folder);
    const auto isOthers = [](const std::string& name) {
        return !name.starts_with('.') && name != "vocabulary.csv";
    };
    if (!isLibrary(folder) && (fs::is_regular_file(folder) || std::ranges::any_of(names, isOthers)))
        throw Error(folder + " exists, and is not a library", "name a new folder");
    std::error_code error;
    fs::create_directories(folder, error);
    return folder + "/.lock";
}

std::string locked(const Descriptor& lock, const std::string& folder) {
    while (flock(lock.number(), LOCK_EX | LOCK_NB) != 0) {
        lock.check(errno == EWOULDBLOCK);
        Progress{currentErrand.stop}.throwIfCancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (!isLibrary(folder)) writeSafely(folder + "/library.json", {{"fluxscopeLibrary", formatVersion}});
    return folder;
}

void checkName(const std::string& name) {
    if (trimmed(name).empty() || parseNumber(name))
        throw Error("'" + name + "' cannot name a version", "use words");
}

}  // namespace

Library::Library(const std::string& folder) : folder_(fs::weakly_canonical(fs::absolute(folder))) {
    if (!isLibrary(folder))
        throw Error(folder + " is not a library", "make one with `fluxscope import FILE --into FOLDER`");
    if (readDocument(folder_ + "/library.json",
                     [](const json& all) { return all.at("fluxscopeLibrary").get<int>(); }) > formatVersion)
        throw Error(folder + " was made by a newer Fluxscope", "update this one");
    const auto count = std::ranges::count_if(namesIn(folder_ + "/versions"), [](const std::string& name) {
        return name.size() == 11 && name.ends_with(".json") && parseNumber(name.substr(0, 6));
    });
    while (std::ssize(versions_) < count) {
        const std::string file = versionFile(folder_, versions_.size() + 1);
        const Version& version = versions_.emplace_back(readDocument(file, [](const json& all) {
            Version read = all;
            if (all.contains("imported")) read.imported = all["imported"].get<Origin>();
            return read;
        }));
        checkNames(version, file);
        if (version.number != std::ssize(versions_) || version.parent < 0 || version.parent >= version.number)
            throw Error(file + " is damaged", "restore it from a copy");
    }
}

std::map<std::string, int> Library::tags() const {
    if (!fs::exists(folder_ + "/tags.json")) return {};
    return readDocument(folder_ + "/tags.json",
                        [](const json& all) { return all.get<std::map<std::string, int>>(); });
}

std::map<std::string, int> Library::names() const {
    std::map<std::string, int> all = tags();
    all[mainBranch] = 0;
    for (const Version& version : versions_) all[version.branch] = version.number;
    return all;
}

bool Library::isBranch(const std::string& name) const {
    return name == mainBranch || std::ranges::count(versions_, name, &Version::branch) > 0;
}

int Library::numberOf(const std::string& version) const {
    std::vector<std::string> known;
    for (const auto& [name, number] : names()) {
        if (name == (version.empty() ? mainBranch : version) && number <= std::ssize(versions_))
            return number;
        known.push_back(name);
    }
    const double number = parseNumber(version).value_or(-1);
    if (!(number >= 0 && number <= versions_.size()) || number != std::floor(number))
        throw Error(folder_ + " has no version " + version,
                    std::format("give a number up to {}, or one of {}", versions_.size(), join(known)));
    return static_cast<int>(number);
}

std::vector<const Version*> Library::lineageOf(int version) const {
    std::vector<const Version*> lineage;
    for (; version > 0; version = lineage.back()->parent) lineage.push_back(&versions_.at(version - 1));
    std::ranges::reverse(lineage);
    return lineage;
}

std::vector<Batch> Library::batchesOf(int version) const {
    std::vector<Batch> batches;
    for (const Version* each : lineageOf(version)) {
        for (const std::string& id : each->dropped)
            std::erase_if(batches, [&](const Batch& batch) { return batch.id == id; });
        batches.insert(batches.end(), each->added.begin(), each->added.end());
    }
    return batches;
}

LibraryWriter::LibraryWriter(const std::string& folder)
    : Descriptor(made(folder), O_RDWR | O_CREAT), Library(locked(*this, folder)) {
    std::error_code error;
    fs::remove_all(staging(), error);
    for (const char* name : {"staging", "data", "versions"}) fs::create_directory(folder_ + "/" + name);
}

LibraryWriter::~LibraryWriter() {
    std::error_code error;
    fs::remove_all(staging(), error);
}

int LibraryWriter::headOf(const std::string& branch) const {
    if (!isBranch(branch))
        throw Error(folder_ + " has no branch " + branch, "start it with `fluxscope branch`");
    return numberOf(branch);
}

// Its file is written last, and is what makes it a version.
int LibraryWriter::commit(Version version) {
    const passwd* account = getpwuid(getuid());
    version.number = static_cast<int>(versions_.size() + 1);
    version.user = account ? account->pw_name : std::to_string(getuid());
    version.created =
        std::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
    for (const Batch& batch : version.added) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(stagingOf(batch)))
            flush(entry);
        flush(stagingOf(batch));
    }
    Progress{currentErrand.stop}.throwIfCancelled();
    for (const Batch& batch : version.added) fs::rename(stagingOf(batch), folderOf(batch));
    flush(folder_ + "/data");
    json document = version;
    if (version.imported) document["imported"] = *version.imported;
    writeSafely(versionFile(folder_, version.number), document);
    return versions_.emplace_back(std::move(version)).number;
}

void LibraryWriter::tag(const std::string& name, int version) const {
    checkName(name);
    if (isBranch(name))
        throw Error(name + " is a branch, which moves only by imports and corrections",
                    "choose another name");
    std::map<std::string, int> all = tags();
    all[name] = version;
    writeSafely(folder_ + "/tags.json", all);
}

int LibraryWriter::branch(const std::string& name, int from, const std::string& command) {
    checkName(name);
    if (names().contains(name)) throw Error(folder_ + " already has the name " + name, "choose another");
    return commit({.parent = from,
                   .branch = name,
                   .command = command,
                   .summary = std::format("Branched from version {}", from)});
}

}  // namespace fluxscope
