#include "data/netcdf/netcdf_dataset.h"

#include <netcdf.h>
#include <netcdf_mem.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <list>

#include "data/chunks/chunked_array.h"
#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/core/text.h"
#include "data/netcdf/classic_length.h"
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
    if (status == NC_ENOFILTER) {
        throw Error(path + " is compressed with a filter that is not installed",
                    "point HDF5_PLUGIN_PATH at the filter");
    }
    throw Error(path + " is truncated or damaged (" + nc_strerror(status) + ")", "copy or download it again");
}

// Reads the header of the root group.
struct HeaderReader {
    const std::string& path;
    int file;

    Attribute attribute(int variable, const char* name) const {
        nc_type type = NC_NAT;
        size_t length = 0;
        check(nc_inq_att(file, variable, name, &type, &length), path);
        Attribute result{.type = sampleType(type)};
        if (length == 0) return result;
        if (result.type != SampleType::Other) {
            result.numbers.resize(length);
            check(nc_get_att_double(file, variable, name, result.numbers.data()), path);
            for (const double number : result.numbers) {
                if (!result.text.empty()) result.text += ", ";
                result.text += type == NC_FLOAT ? numberText(number, 7) : numberText(number);
            }
            return result;
        }
        std::string text;
        if (type == NC_CHAR) {
            text.resize(length);
            check(nc_get_att_text(file, variable, name, text.data()), path);
        } else if (type == NC_STRING) {
            std::vector<char*> strings(length);
            check(nc_get_att_string(file, variable, name, strings.data()), path);
            for (const char* string : strings) text.append(string ? string : "").append(" ");
            nc_free_string(length, strings.data());
        }
        result.text = trimmed(text);
        result.numbers = parseNumbers(result.text);
        return result;
    }

    Attributes attributes(int variable) const {
        int count = 0;
        check(nc_inq_varnatts(file, variable, &count), path);
        Attributes result;
        for (int k = 0; k < count; ++k) {
            Name name{};
            check(nc_inq_attname(file, variable, k, name.data()), path);
            result[name.data()] = attribute(variable, name.data());
        }
        return result;
    }

    // Asking for the length of an unlimited dimension visits every variable, so it is asked once.
    const Dimension& dimension(int id, std::map<int, Dimension>& known) const {
        if (!known.contains(id)) {
            Name name{};
            check(nc_inq_dim(file, id, name.data(), &known[id].length), path);
            known[id].name = name.data();
        }
        return known[id];
    }

    Variable variable(int id, std::map<int, Dimension>& dimensions) const {
        Name name{};
        nc_type type = NC_NAT;
        int rank = 0;
        check(nc_inq_var(file, id, name.data(), &type, &rank, nullptr, nullptr), path);
        std::vector<int> ids(rank);
        check(nc_inq_vardimid(file, id, ids.data()), path);
        Variable result{
            .name = name.data(), .type = sampleType(type), .attributes = attributes(id), .id = id};
        for (const int each : ids) result.dimensions.push_back(dimension(each, dimensions));
        int storage = NC_CONTIGUOUS;
        result.chunkShape.resize(rank);
        check(nc_inq_var_chunking(file, id, &storage, result.chunkShape.data()), path);
        if (storage != NC_CHUNKED) result.chunkShape.clear();
        return result;
    }

    Header header() const {
        Header result{.attributes = attributes(NC_GLOBAL)};
        int count = 0;
        check(nc_inq_nvars(file, &count), path);
        std::map<int, Dimension> dimensions;
        for (int id = 0; id < count; ++id) result.variables.push_back(variable(id, dimensions));

        check(nc_inq_grps(file, &count, nullptr), path);
        std::vector<int> groups(count);
        check(nc_inq_grps(file, nullptr, groups.data()), path);
        for (const int group : groups) {
            Name name{};
            check(nc_inq_grpname(group, name.data()), path);
            check(nc_inq_nvars(group, &count), path);
            if (count > 0) result.unreadGroups.emplace_back(name.data());
        }
        return result;
    }
};

// A file that NetCDF-C has open.
class Handle {
public:
    explicit Handle(const FileBytes& file) : file_(&file) {
        file.throwIfChanged();
        if (isHdf5(file.name())) {
            // Given the path of an HDF5 file, some builds of NetCDF-C 4.9.3 paste it into a shell command
            // that looks for DAOS attributes. That is slow, noisy, and runs whatever the file's name spells.
            const std::span<std::byte> image = mapping_.emplace(file).bytes();
            check(nc_open_mem("/", NC_NOWRITE, image.size(), image.data(), &id_), file.name());
            return;
        }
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
        if (mapping_) mapping_->release();
    }

private:
    const FileBytes* file_;
    std::optional<FileMapping> mapping_;
    int id_ = 0;
};

// The last used first. A series may have far more files than a process may have handles, and each open
// file costs megabytes. Use with the lock held.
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

// One sample of what NetCDF stores where nothing was written.
std::vector<std::byte> fillSample(const Variable& variable) {
    const Attribute* own = variable.attribute("_FillValue");
    const bool usable = own && own->type == variable.type && !own->numbers.empty();
    const double fill = usable ? own->numbers[0] : defaultFill(variable.type);
    return withSampleType(variable.type, [&](auto sample) {
        using Sample = decltype(sample);
        // As a double, a fill near the top of a 64-bit type has been rounded past it.
        const Sample most = std::numeric_limits<Sample>::max();
        sample = fill >= static_cast<double>(most) ? most : static_cast<Sample>(fill);
        const auto bytes = std::as_bytes(std::span(&sample, 1));
        return std::vector(bytes.begin(), bytes.end());
    });
}

class NetcdfDataset final : public Dataset {
public:
    explicit NetcdfDataset(const std::string& path) : file_(std::make_shared<FileBytes>(path)) {
        checkClassicLength(*file_);
        const auto lock = lockNetcdf();
        try {
            header_ = HeaderReader{path, openFiles().handleOf(*file_).id()}.header();
        } catch (...) {
            openFiles().close(*file_);
            throw;
        }
        arrays_.resize(header_.variables.size());
    }

    ~NetcdfDataset() override {
        const auto lock = lockNetcdf();
        openFiles().close(*file_);
    }

    const std::string& path() const override { return file_->name(); }
    const Header& header() const override { return header_; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        const Variable& stored = header_.variables.at(variable.id);  // without the user's overrides
        if (const auto& array = chunkedArray(stored)) {
            array->read(slab, samples);
            return;
        }
        // Where a file written without fill has no data, HDF5 leaves the buffer as it is.
        const std::vector<std::byte> fill = fillSample(stored);
        if (!samples.empty()) std::ranges::copy(fill, samples.begin());
        for (size_t done = fill.size(); done < samples.size(); done *= 2) {
            std::memcpy(&samples[done], samples.data(), std::min(done, samples.size() - done));
        }
        const auto lock = lockNetcdf();
        openFiles().handleOf(*file_).read(stored.id, slab, samples);
    }

private:
    const std::optional<ChunkedArray>& chunkedArray(const Variable& variable) const {
        return arrays_[variable.id].get([&]() -> std::optional<ChunkedArray> {
            // An axis is too small to repay an index.
            if (variable.chunkShape.size() < 2) return std::nullopt;
            file_->throwIfChanged();
            const auto lock = lockNetcdf();
            auto index = indexHdf5Chunks(path(), variable);
            if (!index) return std::nullopt;
            index->fill = fillSample(variable);
            return ChunkedArray(std::move(*index), file_);
        });
    }

    std::shared_ptr<const FileBytes> file_;
    Header header_;
    std::deque<Lazy<std::optional<ChunkedArray>>> arrays_;
};

}  // namespace

std::shared_ptr<const Dataset> openNetcdf(const std::string& path) {
    return std::make_shared<NetcdfDataset>(path);
}

std::unique_lock<std::mutex> lockNetcdf() {
    static std::mutex mutex;
    std::unique_lock lock(mutex);
    silenceHdf5();
    return lock;
}

}  // namespace fluxscope
