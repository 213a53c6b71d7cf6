// A source that is open on an SSH host. Its fields fetch only the boxes that are read.
#pragma once

#include "data/remote/fetch.h"
#include "data/remote/turns.h"
#include "data/source/source.h"
#include "data/ssh/host.h"

namespace fluxscope {

// The far side refuses a longer read, which keeps its memory small.
inline constexpr size_t mostValuesInFarRead = size_t{4} << 20;

class FarSource {
public:
    // Throws unless all paths are on one host.
    explicit FarSource(const SourceSpec& spec);
    FarSource(const FarSource&) = delete;
    FarSource& operator=(const FarSource&) = delete;
    ~FarSource();

    const SshTarget& target() const { return host_->target(); }
    // With the paths as they are there.
    const SourceSpec& farSpec() const { return farSpec_; }
    // Changes with its files. Empty where that cannot be told, as for a Zarr store.
    std::string version() const { return isVersioned_ ? stamp_ : ""; }

    // Opens it there, and returns the description.
    Message open();

    // A request about this source, which is first opened again if the connection is a new one.
    Message ask(Message request, const std::function<void(double)>& report = {}) const;

    void read(int field, const Box& box, std::span<float> values) const;

private:
    Message openOn(const std::shared_ptr<Connection>& connection) const;
    void readPiece(int field, const Box& box, std::span<float> values) const;

    std::shared_ptr<Host> host_;
    SourceSpec farSpec_;
    uint64_t handle_;
    std::string stamp_;
    bool isVersioned_ = false;
    mutable Turns turns_;
    mutable std::mutex opening_;
    mutable std::weak_ptr<Connection> openOn_;
};

SourcePtr openFarSource(const SourceSpec& spec);

struct FarFolder {
    std::string address;  // with "~" and ".." resolved
    std::vector<FolderEntry> entries;
};

FarFolder listFarFolder(const Address& folder);

}  // namespace fluxscope
