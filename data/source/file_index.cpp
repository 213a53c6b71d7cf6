#include "data/source/file_index.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <set>

#include "data/cf/cf_file.h"
#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/remote/link.h"

namespace fluxscope {
namespace {

constexpr size_t mostIndexedBytes = size_t{4} << 20;
constexpr size_t mostBytesInAll = size_t{48} << 20;

// With the time of the last change of status, which a copy that keeps the other times still changes.
std::string statusOf(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {};
    const std::array<int64_t, 5> numbers{status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return {reinterpret_cast<const char*>(numbers.data()), sizeof numbers};
}

Slab wholeOf(const Variable& variable) {
    Slab slab{std::vector<size_t>(variable.dimensions.size())};
    for (const Dimension& dimension : variable.dimensions) slab.count.push_back(dimension.length);
    return slab;
}

std::optional<std::string> readWhole(const Dataset& dataset, const Variable& variable, size_t mostBytes) try {
    const Slab whole = wholeOf(variable);
    const size_t size = product(whole.count) * sampleBytes(variable.type);
    if (size > mostBytes) return {};
    std::string bytes(size, 0);
    dataset.read(variable, whole, std::as_writable_bytes(std::span(bytes)));
    return bytes;
} catch (const Error&) {
    return {};  // whoever needs it will meet the error, and the other variables still open
}

// A wrong guess here costs only time.
std::vector<const Variable*> likelyCoordinates(const Header& header) {
    std::set<std::string> named;
    for (const Variable& variable : header.variables) {
        for (const Dimension& dimension : variable.dimensions) named.insert(baseName(dimension.name));
        for (const char* key : {"coordinates", "bounds", "climatology", "cell_measures"}) {
            for (const std::string& name : split(variable.text(key))) named.insert(baseName(name));
        }
    }
    std::vector<const Variable*> found;
    for (const Variable& variable : header.variables) {
        const std::string units = lowerCase(variable.text("units"));
        const bool places =
            variable.dimensions.size() <= 2 &&
            (contains(units, " since ") || contains(units, "_east") || contains(units, "_north"));
        if (variable.type != SampleType::Other && (places || named.contains(baseName(variable.name))))
            found.push_back(&variable);
    }
    return found;
}

class IndexedDataset final : public Dataset {
public:
    IndexedDataset(std::string path, std::shared_ptr<const FileIndex> index)
        : path_(std::move(path)), index_(std::move(index)) {}
    IndexedDataset(const std::shared_ptr<const Dataset>& open, std::shared_ptr<const FileIndex> index)
        : IndexedDataset(open->path(), std::move(index)) {
        file_.get([&] { return open; });
    }

    bool isRemote() const override { return file_.find() && (*file_.find())->isRemote(); }

    const std::string& path() const override { return path_; }
    const Header& header() const override { return index_->header; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        const auto found = index_->coordinates.find(variable.id);
        if (found != index_->coordinates.end() && found->second->size() == samples.size()) {
            std::ranges::copy(std::as_bytes(std::span(*found->second)), samples.begin());
        } else {
            file_.get([this] { return open(); })->read(variable, slab, samples);
        }
    }

private:
    std::shared_ptr<const Dataset> open() const {
        auto file = openDataset(path_, index_->format);
        if (stampOf(path_, index_->format) != index_->stamp)
            throw Error(path_ + " has changed since it was opened", "open it again");
        return file;
    }

    std::string path_;
    std::shared_ptr<const FileIndex> index_;
    Lazy<std::shared_ptr<const Dataset>> file_;
};

}  // namespace

std::string stampOf(const std::string& path, Format format) {
    std::string stamp = statusOf(path);
    if (stamp.empty() || format != Format::Tiff) return stamp;
    for (const char* added : {".aux.xml", ".msk"}) stamp += statusOf(path + added);
    for (const char* other : {".tfw", ".tifw", ".wld"})
        stamp += statusOf(std::filesystem::path(path).replace_extension(other));
    return stamp;
}

Samples SamplePool::share(std::string bytes) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = samples_.find(bytes); found != samples_.end()) return found->second;
    if (bytes_ >= mostBytesInAll) return nullptr;
    bytes_ += bytes.size();
    const auto kept = std::make_shared<const std::string>(std::move(bytes));
    return samples_[*kept] = kept;
}

bool SamplePool::isFull() const {
    const std::scoped_lock lock(mutex_);
    return bytes_ >= mostBytesInAll;
}

FileIndex indexFile(const std::string& path, Format format, SamplePool& pool) {
    FileIndex index{format, stampOf(path, format)};
    const auto dataset = openDataset(path, format);
    index.header = dataset->header();
    for (const Variable* variable : likelyCoordinates(index.header)) {
        std::optional<std::string> bytes =
            readWhole(*dataset, *variable, pool.isFull() ? 0 : mostIndexedBytes);
        if (Samples shared = bytes ? pool.share(std::move(*bytes)) : nullptr)
            index.coordinates[variable->id] = std::move(shared);
    }
    return index;
}

std::shared_ptr<const Dataset> withCoordinatesAtHand(const std::shared_ptr<const Dataset>& dataset,
                                                     Header header, size_t mostBytesEach) {
    const auto index = std::make_shared<FileIndex>(FileIndex{.header = std::move(header)});
    const std::vector<const Variable*> coordinates = likelyCoordinates(index->header);
    std::vector<std::optional<std::string>> samples(coordinates.size());
    overlapEach(coordinates.size(), mostRequestsInFlight,
                [&](int k) { samples[k] = readWhole(*dataset, *coordinates[k], mostBytesEach); });
    for (size_t k = 0; k < samples.size(); ++k) {
        if (samples[k])
            index->coordinates[coordinates[k]->id] = std::make_shared<std::string>(std::move(*samples[k]));
    }
    return std::make_shared<IndexedDataset>(dataset, index);
}

std::shared_ptr<const Dataset> indexedDataset(const std::string& path,
                                              std::shared_ptr<const FileIndex> index) {
    return std::make_shared<IndexedDataset>(path, std::move(index));
}

}  // namespace fluxscope
