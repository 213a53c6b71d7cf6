#include "data/zarr/object_store.h"

#include <algorithm>
#include <filesystem>

#include "data/core/error.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

class FolderStore final : public ObjectStore {
public:
    explicit FolderStore(std::string path) : path_(std::move(path)) {}

    const std::string& name() const override { return path_; }

    std::shared_ptr<const ByteSource> open(const std::string& key) const override {
        const fs::path file = fs::path(path_) / key;
        return isAbsent(file) ? nullptr : std::make_shared<FileBytes>(file);
    }

    std::vector<std::string> folders(const std::string& prefix) const override {
        const fs::path folder = fs::path(path_) / prefix;
        std::vector<std::string> names;
        std::error_code error;
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
            if (entry.is_directory(ignored)) names.push_back(entry.path().filename());
        }
        if (error)
            throw Error(folder.string() + " cannot be listed: " + error.message(), "check its permissions");
        std::ranges::sort(names);
        return names;
    }

private:
    // A link that leads nowhere, and a store that has gone, also give "no such file".
    bool isAbsent(const fs::path& file) const {
        std::error_code error;
        for (fs::path at = file; at.native().size() >= path_.size(); at = at.parent_path()) {
            if (fs::exists(fs::symlink_status(at, error))) return at != file && fs::is_directory(at, error);
            if (error != std::errc::no_such_file_or_directory) break;
        }
        return false;
    }

    std::string path_;
};

}  // namespace

std::shared_ptr<const ObjectStore> folderStore(const std::string& path) {
    return std::make_shared<FolderStore>(path.substr(0, std::max<size_t>(path.find_last_not_of('/') + 1, 1)));
}

}  // namespace fluxscope
