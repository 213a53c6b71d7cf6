#include "data/netcdf/netcdf_dataset.h"

#include <netcdf.h>

#include <algorithm>
#include <array>
#include <list>

#include "data/core/error.h"
#include "data/dataset/attributes.h"
#include "data/dataset/limits.h"
#include "data/netcdf/classic_length.h"
#include "data/netcdf/hdf5_dataset.h"
#include "data/netcdf/hdf5_index.h"

namespace fluxscope {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

// In the order of SampleType.
constexpr std::array<nc_type, 10> netcdfTypes{NC_BYTE, NC_UBYTE, NC_SHORT,  NC_USHORT, NC_INT,
                                              NC_UINT, NC_INT64, NC_UINT64, NC_FLOAT,  NC_DOUBLE};

SampleType sampleType(nc_type type) {
    return static_cast<SampleType>(std::ranges::find(netcdfTypes, type) - netcdfTypes.begin());
}

void check(int status, const std::string& path) {
    if (status == NC_NOERR) return;
    if (status == NC_ENOTNC || status == NC_ENOTBUILT) {
        throw Error(path + " is not a NetCDF file", "convert it to NetCDF, or check that it came whole");
    }
    throw Error(path + " is truncated or damaged (" + nc_strerror(status) + ")", "copy or download it again");
}

// Reads the header of a classic file.
struct HeaderReader {
    const std::string& path;
    int file;

    Attribute attribute(int variable, const char* name) const {
        nc_type type = NC_NAT;
        size_t length = 0;
        check(nc_inq_att(file, variable, name, &type, &length), path);
        attributeLengthLimit.check(length, path);
        if (type == NC_CHAR) {
            std::string text(length, 0);
            check(nc_get_att_text(file, variable, name, text.data()), path);
            return textAttribute(text);
        }
        std::vector<double> numbers(length);
        check(nc_get_att_double(file, variable, name, numbers.data()), path);
        return numberAttribute(std::move(numbers), sampleType(type));
    }

    Attributes attributes(int variable) const {
        int count = 0;
        check(nc_inq_varnatts(file, variable, &count), path);
        attributeLimit.check(count, path);
        Attributes result;
        for (int k = 0; k < count; ++k) {
            Name name{};
            check(nc_inq_attname(file, variable, k, name.data()), path);
            result[name.data()] = attribute(variable, name.data());
        }
        return result;
    }

    Dimension dimension(int id) const {
        Name name{};
        size_t length = 0;
        check(nc_inq_dim(file, id, name.data(), &length), path);
        return {name.data(), length};
    }

    Variable variable(int id) const {
        Name name{};
        nc_type type = NC_NAT;
        int rank = 0;
        check(nc_inq_var(file, id, name.data(), &type, &rank, nullptr, nullptr), path);
        std::vector<int> ids(rank);
        check(nc_inq_vardimid(file, id, ids.data()), path);
        Variable result{
            .name = name.data(), .type = sampleType(type), .attributes = attributes(id), .id = id};
        for (const int each : ids) result.dimensions.push_back(dimension(each));
        checkShape(result, path);
        return result;
    }

    Header header() const {
        Header result{.attributes = attributes(NC_GLOBAL)};
        int count = 0;
        check(nc_inq_nvars(file, &count), path);
        variableLimit.check(count, path);
        for (int id = 0; id < count; ++id) result.variables.push_back(variable(id));
        return result;
    }
};

// A file that NetCDF-C has open.
class Handle {
public:
    explicit Handle(const FileBytes& file) : file_(&file) {
        file.throwIfChanged();
        // NetCDF-C would fetch anything that looks like an address.
        const std::string local = file.name().starts_with('/') ? file.name() : "./" + file.name();
        check(nc_open(local.c_str(), NC_NOWRITE, &id_), file.name());
    }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { nc_close(id_); }

    const FileBytes* file() const { return file_; }
    int id() const { return id_; }

    void read(int variable, const Slab& slab, std::span<std::byte> samples) const {
        file_->throwIfChanged();
        check(nc_get_vara(id_, variable, slab.start.data(), slab.count.data(), samples.data()),
              file_->name());
    }

private:
    const FileBytes* file_;
    int id_ = 0;
};

// The last used first. A series may have far more files than a process may have handles. Use with the lock
// held.
class OpenFiles {
public:
    const Handle& handleOf(const FileBytes& file) {
        const auto found = std::ranges::find(handles_, &file, &Handle::file);
        if (found != handles_.end()) {
            handles_.splice(handles_.begin(), handles_, found);
            return handles_.front();
        }
        if (handles_.size() == mostOpen) handles_.pop_back();
        return handles_.emplace_front(file);
    }

    void close(const FileBytes& file) {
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
    explicit ClassicDataset(std::shared_ptr<const FileBytes> file) : file_(std::move(file)) {
        checkClassicLength(*file_);
        const auto lock = lockNetcdf();
        try {
            header_ = HeaderReader{file_->name(), openFiles().handleOf(*file_).id()}.header();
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
    std::shared_ptr<const FileBytes> file_;
    Header header_;
};

}  // namespace

std::shared_ptr<const Dataset> openNetcdf(const std::string& path) {
    auto file = std::make_shared<const FileBytes>(path);
    if (isHdf5(*file)) return openNetcdf4(std::move(file));
    return std::make_shared<ClassicDataset>(std::move(file));
}

std::unique_lock<std::mutex> lockNetcdf() {
    static std::mutex mutex;
    std::unique_lock lock(mutex);
    silenceHdf5();
    return lock;
}

}  // namespace fluxscope
