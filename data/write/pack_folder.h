// The folder of a packed store while it is being written: who may write, what is done, and the commit.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "data/write/descriptor.h"

namespace fluxscope {

// The parts of one job may run in many processes at once. Another job is refused while they do.
class PackFolder {
public:
    // The committed metadata, by key; null if there is none yet. Throws if the path holds anything but a
    // packed store, finished or not.
    static nlohmann::json committedIn(const std::string& path);

    // Empty if no job is unfinished there.
    static std::string unfinishedJobIn(const std::string& path);

    // Keeps the work of an earlier run of the same job, and discards that of any other.
    PackFolder(const std::string& path, const std::string& job, const std::vector<std::string>& newFolders);

    bool isDone(int task) const;
    void markDone(int task) const;

    // Makes the object, or replaces it, in one step.
    void put(const std::string& key, std::span<const std::byte> bytes) const;

    // A name for a file that is not part of the store.
    std::string scratchName() const;

    // Readers see the new metadata from one instant on, and the chunks are on disk before it.
    void commit(const nlohmann::json& documents) const;

private:
    void startAfresh(const std::string& job, const std::vector<std::string>& newFolders) const;
    void putJson(const std::string& key, const nlohmann::json& document) const;

    std::filesystem::path path_;
    std::filesystem::path work_;
    Descriptor folder_;  // carries the lock
};

}  // namespace fluxscope
