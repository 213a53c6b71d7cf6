#include "data/netcdf/netcdf_dataset.h"

#include <fcntl.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "data/core/at_exit.h"
#include "data/core/error.h"
#include "data/netcdf/classic_layout.h"
#include "data/netcdf/hdf5_dataset.h"
#include "data/netcdf/hdf5_index.h"
#include "data/netcdf/netcdf_header.h"

namespace fluxscope {
namespace {

// A file that NetCDF-C has open.
class Handle {
public:
    explicit Handle(const ByteSource& file) : file_(&file) {
        file.throwIfChanged();
        // NetCDF-C must not see its name: it fetches what looks like an address, and 4.9.3 may pass a name to
        // a shell.
        const int number = open(file.name().c_str(), O_RDONLY | O_CLOEXEC);
        checkNetcdf(number < 0 ? errno : NC_NOERR, file.name());
        const AtExit closing([number] { close(number); });
        checkNetcdf(nc_open(("/proc/self/fd/" + std::to_string(number)).c_str(), NC_NOWRITE, &id_),
                    file.name());
    }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { nc_close(id_); }

    const ByteSource* file() const { return file_; }
    int id() const { return id_; }

    void read(int variable, const Slab& slab, std::span<std::byte> samples) const {
        file_->throwIfChanged();
        checkNetcdf(nc_get_vara(id_, variable, slab.start.data(), slab.count.data(), samples.data()),
                    file_->name());
    }

private:
    const ByteSource* file_;
    int id_ = 0;
};

// The last used first. A series may have far more files than a process may have handles. Use with the lock
// held.
class OpenFiles {
public:
    const Handle& handleOf(const ByteSource& file) {
        const auto found = std::ranges::find(handles_, &file, &Handle::file);
        if (found != handles_.end()) {
            handles_.splice(handles_.begin(), handles_, found);
            return handles_.front();
        }
        if (handles_.size() == mostOpen) handles_.pop_back();
        return handles_.emplace_front(file);
    }

    void close(const ByteSource& file) {
        handles_.remove_if([&](const Handle& handle) { return handle.file() == &file; });
    }

private:
    static constexpr size_t mostOpen = 8;
    std::list<Handle> handles_;
};

// Never destroyed, since a dataset in a static may outlive it.
OpenFiles& openFiles() {
    static auto* const files = new OpenFiles;
    return *files;
}

class ClassicDataset final : public Dataset {
public:
    explicit ClassicDataset(BytesPtr file) : file_(std::move(file)) {
        readClassicLayout(*file_);  // throws if it is cut short
        const auto lock = lockNetcdf();
        try {
            header_ = readNetcdfHeader(openFiles().handleOf(*file_).id(), file_->name());
        } catch (...) {
            openFiles().close(*file_);
            throw;
        }
    }

    ~ClassicDataset() override {
        const auto lock = lockNetcdf();
        openFiles().close(*file_);
    }

    const std::string& path() const override { return file_->name(); }
    const Header& header() const override { return header_; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        const auto lock = lockNetcdf();
        openFiles().handleOf(*file_).read(variable.id, slab, samples);
    }

private:
    BytesPtr file_;
    Header header_;
};

// NetCDF-C sees only a copy of the header.
class RemoteClassicDataset final : public Dataset {
public:
    explicit RemoteClassicDataset(BytesPtr file)
        : file_(std::move(file)), layout_(readClassicLayout(*file_)) {
        constexpr size_t readAhead = 1 << 16;
        Bytes start(layout_.headerBytes + readAhead);
        file_->read(0, std::span(start).first(layout_.headerBytes));
        const auto lock = lockNetcdf();
        int id = 0;
        checkNetcdf(nc_open_mem("header", NC_NOWRITE, start.size(), start.data(), &id), path());
        const AtExit closing([id] { nc_close(id); });
        header_ = readNetcdfHeader(id, path());
    }

    const std::string& path() const override { return file_->name(); }
    const Header& header() const override { return header_; }
    bool isRemote() const override { return true; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        readClassicSlab(*file_, layout_, variable, slab, samples);
    }

private:
    BytesPtr file_;
    ClassicLayout layout_;
    Header header_;
};

}  // namespace

std::shared_ptr<const Dataset> openNetcdf(const std::string& path) {
    return openNetcdf(std::make_shared<FileBytes>(path));
}

std::shared_ptr<const Dataset> openNetcdf(const BytesPtr& file) {
    if (isHdf5(*file)) return openNetcdf4(file);
    if (file->isRemote()) return std::make_shared<RemoteClassicDataset>(file);
    return std::make_shared<ClassicDataset>(file);
}

std::unique_lock<std::mutex> lockNetcdf() {
    static std::mutex mutex;
    std::unique_lock lock(mutex);
    silenceHdf5();
    return lock;
}

}  // namespace fluxscope
