#include "data/remote/disk_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <format>
#include <fstream>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/core/text.h"
#include "data/core/user_folders.h"
#include "data/device/errand.h"
#include "data/remote/link.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t diskBlockBytes = 4096;

struct Preamble {
    uint64_t checksum = 0;
    uint64_t labelBytes = 0;
};

fs::path cacheFolder() { return userCacheFolder().empty() ? fs::path() : userCacheFolder() / "data"; }

fs::path fileOf(std::string_view key) {
    const std::string digest = digestOf(key);
    return cacheFolder() / digest.substr(0, 2) / digest.substr(2);
}

uint64_t checksumOf(std::string_view key, std::string_view label, std::span<const std::byte> bytes) {
    return XXH3_64bits_withSeed(
        bytes.data(), bytes.size(),
        XXH3_64bits_withSeed(label.data(), label.size(), XXH3_64bits(key.data(), key.size())));
}

uint64_t onDisk(uint64_t bytes) { return (bytes + diskBlockBytes - 1) / diskBlockBytes * diskBlockBytes; }

// FLUXSCOPE_DISK_CACHE_MB, or by default 10 GB but no more than a tenth of the disk.
uint64_t diskCacheBudget() {
    const char* setting = std::getenv("FLUXSCOPE_DISK_CACHE_MB");
    if (const auto megabytes = parseNumber(setting ? setting : ""))
        return std::clamp(*megabytes, 0.0, 1e12) * 1e6;
    std::error_code error;
    return std::min<uint64_t>(10e9, fs::space(cacheFolder(), error).capacity / 10);
}

// Removes the least lately used until the rest fit, and returns what they take.
uint64_t trim(uint64_t mostBytes) {
    struct File {
        fs::file_time_type used;
        uint64_t bytes;
        fs::path path;
    };
    std::vector<File> files;
    std::error_code error;
    std::error_code gone;
    uint64_t total = 0;
    for (fs::recursive_directory_iterator at(cacheFolder(), error); at != end(at); at.increment(error)) {
        if (at.depth() == 0) continue;
        const File file = {at->last_write_time(gone), onDisk(at->file_size(gone)), at->path()};
        if (gone) continue;
        files.push_back(file);
        total += file.bytes;
    }
    std::ranges::sort(files, {}, &File::used);
    for (auto file = files.begin(); total > mostBytes; total -= file++->bytes) fs::remove(file->path, gone);
    return total;
}

// The running total of all copies of the program, in a file under a lock. Room is booked before an entry is
// written, so a kill can only make the total too high, and each trim counts afresh.
class Ledger {
public:
    Ledger() : file_(open((cacheFolder() / "total").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
        flock(file_, LOCK_EX);
    }
    Ledger(const Ledger&) = delete;
    Ledger& operator=(const Ledger&) = delete;
    ~Ledger() { close(file_); }

    bool book(uint64_t bytes, uint64_t budget) const {
        uint64_t total = 0;
        if (pread(file_, &total, sizeof total, 0) != sizeof total || total > budget - bytes)
            total = trim(budget / 4 * 3);
        total += bytes;
        return pwrite(file_, &total, sizeof total, 0) == sizeof total;
    }

private:
    int file_;
};

}  // namespace

std::string digestOf(std::string_view text) {
    const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
    return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<CachedEntry> findOnDisk(std::string_view key) {
    if (cacheFolder().empty() || currentErrand.distrustsCache) return {};
    const fs::path file = fileOf(key);
    std::ifstream in(file, std::ios::binary | std::ios::ate);
    const uint64_t size = in.tellg();
    Preamble preamble;
    if (!in.seekg(0).read(reinterpret_cast<char*>(&preamble), sizeof preamble) ||
        preamble.labelBytes > size - sizeof preamble)
        return {};
    CachedEntry entry = {std::string(preamble.labelBytes, 0),
                         Bytes(size - sizeof preamble - preamble.labelBytes)};
    in.read(entry.label.data(), entry.label.size());
    in.read(reinterpret_cast<char*>(entry.bytes.data()), entry.bytes.size());
    if (!in || checksumOf(key, entry.label, entry.bytes) != preamble.checksum) return {};
    utimensat(AT_FDCWD, file.c_str(), nullptr, 0);  // marks it as used
    return entry;
}

void keepOnDisk(std::string_view key, std::string_view label, std::span<const std::byte> bytes) {
    static const std::string topic = "the disk cache";
    const Preamble preamble = {checksumOf(key, label, bytes), label.size()};
    const uint64_t room = onDisk(sizeof preamble + label.size() + bytes.size());
    if (cacheFolder().empty() || room > diskCacheBudget() / 4) return;
    try {
        const fs::path file = fileOf(key);
        // Private data stay private.
        if (create_directories(cacheFolder())) permissions(cacheFolder(), fs::perms::owner_all);
        create_directories(file.parent_path());
        if (!Ledger().book(room, diskCacheBudget())) throw Error("no room");
        writeAtomically(file, [&](const std::string& temporary) {
            std::ofstream out(temporary, std::ios::binary);
            out.write(reinterpret_cast<const char*>(&preamble), sizeof preamble) << label;
            out.write(reinterpret_cast<const char*>(bytes.data()), bytes.size());
            out.close();
            if (!out) throw Error("no room");
        });
        postLinkNotice(topic, "");
    } catch (const std::exception&) {
        postLinkNotice(topic, "The disk cache in " + cacheFolder().string() +
                                  " is full or cannot be written, so what is fetched is not kept.");
    }
}

}  // namespace fluxscope
