#include "data/chunks/byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "data/core/error.h"

namespace fluxscope {
namespace {

[[noreturn]] void throwUnreadable(const std::string& path) {
    const int code = errno;
    throw Error(path + " cannot be read: " + std::generic_category().message(code),
                "check its path and its permissions");
}

struct OpenFile {
    explicit OpenFile(const std::string& path) : descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
        if (descriptor < 0) throwUnreadable(path);
        fstat(descriptor, &status);
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() { close(descriptor); }

    int64_t modifiedNs() const { return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec; }

    int descriptor;
    struct stat status{};
};

}  // namespace

FileBytes::FileBytes(std::string path) : path_(std::move(path)) {
    const OpenFile file(path_);
    size_ = file.status.st_size;
    modifiedNs_ = file.modifiedNs();
}

void FileBytes::read(uint64_t offset, std::span<std::byte> bytes) const {
    const OpenFile file(path_);
    if (file.status.st_size != size_ || file.modifiedNs() != modifiedNs_) {
        throw Error(path_ + " has changed since it was opened", "open it again");
    }
    while (!bytes.empty()) {
        const ssize_t got = pread(file.descriptor, bytes.data(), bytes.size(), offset);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) throwUnreadable(path_);
        if (got == 0) throw Error(path_ + " is truncated", "copy or download it again");
        offset += got;
        bytes = bytes.subspan(got);
    }
}

void MemoryBytes::read(uint64_t offset, std::span<std::byte> bytes) const {
    if (offset > size() || bytes.size() > size() - offset)
        throw Error(name_ + " is truncated", "upload it again");
    std::copy_n(bytes_.begin() + offset, bytes.size(), bytes.begin());
}

}  // namespace fluxscope
