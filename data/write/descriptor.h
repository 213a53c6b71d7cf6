// An open POSIX file or folder, for the writers.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <span>
#include <system_error>

#include "data/core/error.h"

namespace fluxscope {

// Every failure throws, and names the path.
class Descriptor {
public:
    Descriptor(std::string path, int flags)
        : path_(std::move(path)), number_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
        check(number_ >= 0);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    int number() const { return number_; }

    void append(std::span<const std::byte> bytes) const {
        while (!bytes.empty()) {
            const ssize_t done = write(number_, bytes.data(), bytes.size());
            check(done > 0 || errno == EINTR);
            if (done > 0) bytes = bytes.subspan(done);
        }
    }

    // A network file system may report a full disk only now.
    void close() {
        const int status = ::close(number_);
        number_ = -1;
        check(status == 0);
    }

    void check(bool succeeded) const {
        if (succeeded) return;
        const std::string reason = std::generic_category().message(errno);
        throw Error(path_ + " cannot be written: " + reason, "check its folder and the free space");
    }

private:
    std::string path_;
    int number_;
};

}  // namespace fluxscope
