// Where the bytes of a dataset come from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace fluxscope {

class ByteSource {
public:
    virtual ~ByteSource() = default;

    virtual const std::string& name() const = 0;
    virtual uint64_t size() const = 0;

    // Fills all of `bytes` or throws. Safe to call from many threads at once.
    virtual void read(uint64_t offset, std::span<std::byte> bytes) const = 0;
};

// Holds no handle between reads, so that a series may have any number of files.
class FileBytes final : public ByteSource {
public:
    explicit FileBytes(std::string path);

    const std::string& name() const override { return path_; }
    uint64_t size() const override { return size_; }
    void read(uint64_t offset, std::span<std::byte> bytes) const override;

    // What is known of a file's layout is worthless once the file has been rewritten.
    void throwIfChanged() const { read(0, {}); }

private:
    std::string path_;
    uint64_t size_ = 0;
    int64_t modifiedNs_ = 0;
};

}  // namespace fluxscope
