#include "data/source/open_datasets.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "data/device/parallel.h"
#include "data/remote/address.h"
#include "data/remote/link.h"
#include "data/source/index_cache.h"
#include "data/source/remote_files.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

// Fewer open at once anyway.
constexpr size_t fewestToIndex = 8;

// The cached indexes of the folders that some files lie in.
class Folders {
public:
    explicit Folders(std::span<const std::string> files) {
        for (const std::string& file : files) {
            const fs::path& path = paths_.emplace_back(fs::absolute(file).lexically_normal());
            if (!indexes_.contains(path.parent_path()))
                indexes_[path.parent_path()] = loadFolderIndex(path.parent_path());
        }
    }

    std::shared_ptr<const FileIndex> find(size_t file) const {
        const FolderIndex& folder = indexes_.at(paths_[file].parent_path());
        const auto found = folder.find(paths_[file].filename());
        return found == folder.end() ? nullptr : found->second;
    }

    // Takes an index, or null, for each file.
    void update(std::span<const std::shared_ptr<const FileIndex>> fresh) {
        std::set<fs::path> changed;
        for (size_t k = 0; k < fresh.size(); ++k) {
            if (!fresh[k]) continue;
            indexes_[paths_[k].parent_path()][paths_[k].filename()] = fresh[k];
            changed.insert(paths_[k].parent_path());
        }
        for (const fs::path& folder : changed) {
            std::error_code error;
            std::erase_if(indexes_[folder],
                          [&](const auto& entry) { return !fs::exists(folder / entry.first, error); });
            saveFolderIndex(folder, indexes_[folder]);
        }
        if (!changed.empty()) trimIndexCache();
    }

private:
    std::vector<fs::path> paths_;
    std::map<fs::path, FolderIndex> indexes_;
};

}  // namespace

std::vector<std::shared_ptr<const Dataset>> openDatasets(std::span<const std::string> files,
                                                         const Progress& progress, bool skipsSlowBounds) {
    const bool anyRemote = std::ranges::any_of(files, isAddress);
    const bool indexing = files.size() >= fewestToIndex && !anyRemote;
    Folders folders(indexing ? files : files.first(0));
    SamplePool pool;
    std::vector<std::shared_ptr<const FileIndex>> fresh(files.size());
    const auto open = [&](size_t k) {
        const std::string& file = files[k];
        if (isAddress(file)) return openRemoteDataset(file, k == 0, skipsSlowBounds);
        if (auto known = indexing ? folders.find(k) : nullptr;
            known && known->stamp == stampOf(file, known->format)) {
            return indexedDataset(file, std::move(known));
        }
        // A store's folder shows no sign of a change within.
        const Format format = formatOf(file);
        if (!indexing || format >= Format::Zarr) return openDataset(file, format);
        fresh[k] = std::make_shared<const FileIndex>(indexFile(file, format, pool));
        return indexedDataset(file, fresh[k]);
    };

    std::vector<std::shared_ptr<const Dataset>> datasets(files.size());
    std::atomic<size_t> done = 0;
    const auto openOne = [&](size_t k) {
        progress.advanceTo(static_cast<double>(done++) / files.size());
        datasets[k] = open(k);
    };
    try {
        anyRemote ? overlapEach(files.size(), mostRequestsInFlight, openOne)
                  : parallelEach(files.size(), openOne);
    } catch (...) {
        folders.update(fresh);  // one bad file, or a change of mind, need not cost the work on the others
        throw;
    }
    folders.update(fresh);
    return datasets;
}

}  // namespace fluxscope
