// Where the bytes of a dataset come from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace fluxscope {

using Bytes = std::vector<std::byte>;

struct ByteRange {
    uint64_t offset = 0;
    uint64_t length = 0;

    uint64_t end() const { return offset + length; }
};

struct RangeRead {
    uint64_t offset = 0;
    std::span<std::byte> bytes;
};

// Safe to use from many threads at once.
class ByteSource {
public:
    virtual ~ByteSource() = default;

    virtual const std::string& name() const = 0;
    virtual uint64_t size() const = 0;

    // Fills all of `bytes` or throws.
    virtual void read(uint64_t offset, std::span<std::byte> bytes) const = 0;

    // What is known of a file's layout is worthless once the file has been rewritten.
    void throwIfChanged() const { read(0, {}); }

    // Each read of a remote source may take a round trip, so the rest are for asking less often.
    virtual bool isRemote() const { return false; }

    virtual void readMany(const std::vector<RangeRead>& reads) const {
        for (const auto& [offset, bytes] : reads) read(offset, bytes);
    }

    // False if it would have to wait for the network.
    virtual bool readIfAtHand(uint64_t offset, std::span<std::byte> bytes) const {
        read(offset, bytes);
        return true;
    }

    // Drops what it holds in memory, which may have been damaged on the way.
    virtual void forget() const {}
};

using BytesPtr = std::shared_ptr<const ByteSource>;

// Holds no handle between reads, so that a series may have any number of files.
class FileBytes final : public ByteSource {
public:
    explicit FileBytes(std::string path);

    const std::string& name() const override { return path_; }
    uint64_t size() const override { return size_; }
    void read(uint64_t offset, std::span<std::byte> bytes) const override;

private:
    std::string path_;
    uint64_t size_ = 0;
    int64_t modifiedNs_ = 0;
};

class MemoryBytes final : public ByteSource {
public:
    MemoryBytes(std::string name, Bytes bytes) : name_(std::move(name)), bytes_(std::move(bytes)) {}

    const std::string& name() const override { return name_; }
    uint64_t size() const override { return bytes_.size(); }
    void read(uint64_t offset, std::span<std::byte> bytes) const override;

private:
    std::string name_;
    Bytes bytes_;
};

}  // namespace fluxscope
