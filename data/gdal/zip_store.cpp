#include "data/gdal/zip_store.h"

#include <cpl_string.h>
#include <cpl_vsi.h>

#include <set>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/gdal/gdal_setup.h"

namespace fluxscope {
namespace {

class ZipEntry final : public ByteSource {
public:
    ZipEntry(std::string name, std::string location)
        : name_(std::move(name)), location_(std::move(location)) {
        const GdalScope gdal;
        VSIStatBufL status;
        gdal.check(VSIStatL(location_.c_str(), &status) == 0, name_ + " cannot be read");
        size_ = status.st_size;
    }

    const std::string& name() const override { return name_; }
    uint64_t size() const override { return size_; }

    void read(uint64_t offset, std::span<std::byte> bytes) const override {
        const GdalScope gdal;
        const std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file(VSIFOpenL(location_.c_str(), "rb"),
                                                                    VSIFCloseL);
        gdal.check(file && VSIFSeekL(file.get(), offset, SEEK_SET) == 0 &&
                       VSIFReadL(bytes.data(), 1, bytes.size(), file.get()) == bytes.size(),
                   name_ + " cannot be read", "check that the archive came whole");
    }

private:
    std::string name_;
    std::string location_;
    uint64_t size_ = 0;
};

// The folders with Zarr metadata that lie in no other such folder, each empty or ending in "/".
std::vector<std::string> rootsOf(const std::set<std::string>& entries) {
    std::set<std::string> nodes;
    for (const std::string& entry : entries) {
        const size_t nameStart = entry.rfind('/') + 1;
        if (isOneOf(entry.substr(nameStart), {"zarr.json", ".zgroup", ".zarray"}))
            nodes.insert(entry.substr(0, nameStart));
    }
    std::vector<std::string> roots;
    for (const std::string& node : nodes) {
        if (roots.empty() || !node.starts_with(roots.back())) roots.push_back(node);
    }
    return roots;
}

class ZipStore final : public ObjectStore {
public:
    explicit ZipStore(const std::string& path) : path_(path), archive_("/vsizip/{" + gdalPath(path) + "}/") {
        const GdalScope gdal;
        const CPLStringList listed(VSIReadDirRecursive(archive_.c_str()));
        gdal.check(!listed.empty(), path + " is an empty or damaged zip archive", "check that it came whole");
        entries_.insert(listed.begin(), listed.end());
        const std::vector<std::string> roots = rootsOf(entries_);
        if (roots.size() != 1)
            throw Error(path + " is a zip archive, but not of one Zarr store", "unpack it first");
        root_ = roots[0];
    }

    const std::string& name() const override { return path_; }

    std::shared_ptr<const ByteSource> open(const std::string& key) const override {
        if (!entries_.contains(root_ + key)) return nullptr;
        return std::make_shared<ZipEntry>(key + " in " + path_, archive_ + root_ + key);
    }

    std::vector<std::string> folders(const std::string& prefix) const override {
        const std::string start = root_ + prefix + (prefix.empty() || prefix.ends_with('/') ? "" : "/");
        std::set<std::string> names;
        for (auto entry = entries_.lower_bound(start); entry != entries_.end() && entry->starts_with(start);
             ++entry) {
            const size_t end = entry->find('/', start.size());
            if (end != std::string::npos) names.insert(entry->substr(start.size(), end - start.size()));
        }
        return {names.begin(), names.end()};
    }

private:
    std::string path_;
    std::string archive_;
    std::set<std::string> entries_;
    std::string root_;
};

}  // namespace

std::shared_ptr<const ObjectStore> zipStore(const std::string& path) {
    return std::make_shared<ZipStore>(path);
}

}  // namespace fluxscope
