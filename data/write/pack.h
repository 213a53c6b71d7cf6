// Writes fields as a packed store: plain Zarr with coarse levels, as docs/writing.md defines it.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "data/write/pack_chunks.h"

namespace fluxscope {

struct PackRequest {
    std::vector<FieldPtr> fields;
    std::string path;
    std::optional<Chunking> chunking;  // by default the store's own, or for maps
    bool append = false;
    Provenance provenance;
    std::string identity;  // changes if the fields' values might have; work is resumed only while it does not
};

// Tasks may run in any order and in any process that has made the same job. Those that an earlier run has
// finished are skipped. Until finish(), readers see the store as it was, or refuse it if it is new.
class PackJob {
public:
    // Throws, before anything is changed, if the fields cannot go there.
    explicit PackJob(PackRequest request);
    PackJob(const PackJob&) = delete;
    PackJob& operator=(const PackJob&) = delete;

    int taskCount() const { return static_cast<int>(tasks_.size()); }
    void runTask(int task, const Progress& progress) const;

    // Returns notes for the user.
    std::vector<std::string> finish() const;

private:
    void planAppend(PackRequest& request, const std::string& job);
    void addTasks(const OutputVariable& output);

    CfLayout layout_;
    nlohmann::json documents_;
    std::shared_ptr<const Dataset> store_;  // as it was, for an append
    std::optional<PackFolder> folder_;      // absent if there is nothing to do
    std::vector<std::function<void(const PackFolder&, const Progress&)>> tasks_;
};

}  // namespace fluxscope
