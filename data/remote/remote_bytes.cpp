#include "data/remote/remote_bytes.h"

#include <algorithm>
#include <atomic>
#include <format>

#include "data/chunks/chunk_cache.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/remote/fetch.h"

#include "data/remote/link.h"

namespace fluxscope {
namespace {

// Headers and indexes are read in small pieces that lie close together.
constexpr uint64_t blockBytes = 64 << 10;

// At 100 Mbit/s, a gap of this size takes a tenth of a typical round trip.
constexpr uint64_t widestGap = 64 << 10;
// A longer range gains nothing from company, and alone it is found in the disk cache whatever is read with
// it.
constexpr uint64_t longestToMerge = 256 << 10;
constexpr uint64_t longestMerged = 2 << 20;

struct Run {
    ByteRange range;
    std::span<const RangeRead> reads;
};

// `reads` are in order of offset.
std::vector<Run> mergeNeighbours(std::span<const RangeRead> reads) {
    std::vector<Run> runs;
    for (const RangeRead& read : reads) {
        const uint64_t end = read.offset + read.bytes.size();
        Run* last = runs.empty() ? nullptr : &runs.back();
        if (last && std::max(last->reads.back().bytes.size(), read.bytes.size()) <= longestToMerge &&
            read.offset <= last->range.end() + widestGap && end - last->range.offset <= longestMerged) {
            last->range.length = std::max(last->range.end(), end) - last->range.offset;
            last->reads = {last->reads.data(), last->reads.size() + 1};
        } else {
            runs.push_back({{read.offset, read.bytes.size()}, {&read, 1}});
        }
    }
    return runs;
}

class RemoteFile final : public ByteSource {
public:
    RemoteFile(Address address, const Fetched& head)
        : address_(std::move(address)),
          name_(address_.shown()),
          size_(head.size),
          version_(head.version),
          mayBeKept_(head.mayBeKept),
          blockBytes_(head.isWhole ? std::max<uint64_t>(size_, 1) : blockBytes) {
        cachedChunk(cacheKey_, 0, head.bytes.size(),
                    [&](std::span<std::byte> block) { std::ranges::copy(head.bytes, block.begin()); });
    }

    const std::string& name() const override { return name_; }
    uint64_t size() const override { return size_; }
    bool isRemote() const override { return true; }

    void forget() const override { cacheKey_ = newChunkCacheKey(); }

    void read(uint64_t offset, std::span<std::byte> bytes) const override {
        if (bytes.size() > blockBytes_) return readMany({{offset, bytes}});
        checkWithin(offset, bytes.size());
        copyFromBlocks(offset, bytes, [this](uint64_t number) {
            const ByteRange range = {number * blockBytes_,
                                     std::min(blockBytes_, size_ - number * blockBytes_)};
            return cachedChunk(cacheKey_, number, range.length, [&](std::span<std::byte> block) {
                std::ranges::copy(obtain(range), block.begin());
            });
        });
    }

    bool readIfAtHand(uint64_t offset, std::span<std::byte> bytes) const override {
        return offset <= size_ && bytes.size() <= size_ - offset &&
               copyFromBlocks(offset, bytes,
                              [this](uint64_t number) { return findCachedChunk(cacheKey_, number); });
    }

    void readMany(const std::vector<RangeRead>& all) const override {
        std::vector<RangeRead> reads = all;
        std::erase_if(reads, [this](const RangeRead& each) {
            checkWithin(each.offset, each.bytes.size());
            if (blockBytes_ < size_) return readIfAtHand(each.offset, each.bytes);
            read(each.offset, each.bytes);  // the file is one block
            return true;
        });
        std::ranges::sort(reads, {}, &RangeRead::offset);
        const std::vector<Run> runs = mergeNeighbours(reads);
        overlapEach(runs.size(), mostRequestsInFlight, [&](int k) {
            const Bytes bytes = obtain(runs[k].range);
            for (const auto& [offset, into] : runs[k].reads)
                std::copy_n(&bytes[offset - runs[k].range.offset], into.size(), into.begin());
        });
    }

private:
    void checkWithin(uint64_t offset, uint64_t length) const {
        if (offset > size_ || length > size_ - offset)
            throw Error(name_ + " is truncated", "upload it again");
    }

    template <class BlockOf>
    bool copyFromBlocks(uint64_t offset, std::span<std::byte> bytes, const BlockOf& blockOf) const {
        while (!bytes.empty()) {
            const auto block = blockOf(offset / blockBytes_);
            if (!block) return false;
            const size_t count = std::min(bytes.size(), block->size() - offset % blockBytes_);
            std::copy_n(block->data() + offset % blockBytes_, count, bytes.begin());
            offset += count;
            bytes = bytes.subspan(count);
        }
        return true;
    }

    Bytes obtain(ByteRange range) const {
        const std::string key = std::format("range {} {} {} {} {}", placeOf(address_), version_, size_,
                                            range.offset, range.length);
        if (auto kept = mayBeKept_ ? findOnDisk(key) : std::nullopt) return std::move(kept->bytes);
        Fetched fetched = fetch(address_, range);

        if (fetched.outcome == Fetched::Absent || fetched.size != size_ || fetched.version != version_)
            throw LinkFailure(Error(name_ + " has changed since it was opened", "open it again"),
                              Recovery::Reopen);
        if (fetched.isWhole)
            fetched.bytes = Bytes(&fetched.bytes[range.offset], &fetched.bytes[range.offset] + range.length);
        if (mayBeKept_) keepOnDisk(key, "", fetched.bytes);
        return std::move(fetched.bytes);
    }

    Address address_;
    std::string name_;
    uint64_t size_;
    std::string version_;
    bool mayBeKept_;
    uint64_t blockBytes_;  // the whole file, if its server ignores ranges
    mutable std::atomic<uint64_t> cacheKey_ = newChunkCacheKey();
};

class RemoteStore final : public ObjectStore {
public:
    explicit RemoteStore(Address address) : address_(std::move(address)), name_(address_.shown()) {}

    const std::string& name() const override { return name_; }
    bool isRemote() const override { return true; }

    std::shared_ptr<const ByteSource> open(const std::string& key) const override {
        const Address object = address_ / key;
        Fetched whole = fetchOrRecall(object, {});
        if (whole.outcome == Fetched::Absent) return nullptr;
        return std::make_shared<MemoryBytes>(object.shown(), std::move(whole.bytes));
    }

    std::shared_ptr<const ByteSource> openForParts(const std::string& key) const override {
        return openRemoteFile(address_ / key);
    }

    std::vector<std::string> folders(const std::string& prefix) const override {
        const auto entries = listRemoteFolder(address_ / prefix);
        if (!entries) {
            throw LinkFailure(
                Error(name_ + " has no consolidated metadata, and its server does not list folders",
                      "run zarr.consolidate_metadata on it"),
                Recovery::None);
        }
        std::vector<std::string> names;
        for (const FolderEntry& entry : *entries) {
            if (entry.isFolder) names.push_back(entry.name);
        }
        return names;
    }

private:
    Address address_;
    std::string name_;
};

}  // namespace

std::shared_ptr<const ByteSource> openRemoteFile(const Address& address) {
    const Fetched head = fetchOrRecall(address, ByteRange{0, blockBytes});
    return head.outcome == Fetched::Absent ? nullptr : std::make_shared<RemoteFile>(address, head);
}

std::shared_ptr<const ObjectStore> remoteStore(const Address& address) {
    return std::make_shared<RemoteStore>(address);
}

}  // namespace fluxscope
