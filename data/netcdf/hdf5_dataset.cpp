#include "data/netcdf/hdf5_dataset.h"

#include <netcdf.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>
#include <list>

#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/netcdf/hdf5_handle.h"
#include "data/netcdf/hdf5_header.h"
#include "data/netcdf/hdf5_index.h"
#include "data/netcdf/netcdf_dataset.h"

namespace fluxscope {
namespace {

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

// An array that the library decodes stays open, so that its cache of chunks serves the next read.
struct OpenArray {
    const Hdf5Array* array;
    Hdf5Handle dataset;
};

// The last used first. Use with the lock held. Never destroyed, since a dataset in a static may outlive it.
std::list<OpenArray>& openArrays() {
    static auto* const arrays = new std::list<OpenArray>;
    return *arrays;
}

Hdf5Handle openArray(const std::string& path, const Hdf5Array& array) {
    const Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, 1009, size_t{16} << 20, H5D_CHUNK_CACHE_W0_DEFAULT);
    return Hdf5Handle(H5Dopen2(openHdf5File(path), array.link.c_str(), access));
}

// Reads what the array has of the slab, and leaves the rest as it is.
bool readPart(hid_t dataset, SampleType type, const std::vector<size_t>& shape, const Slab& slab,
              void* samples) {
    if (shape.empty())
        return H5Dread(dataset, nativeHdf5Type(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, samples) >= 0;
    const std::vector<hsize_t> start(slab.start.begin(), slab.start.end());
    const std::vector<hsize_t> origin(shape.size());
    std::vector<hsize_t> count(slab.count.begin(), slab.count.end());
    const Hdf5Handle memory(H5Screate_simple(count.size(), count.data(), nullptr));
    for (size_t d = 0; d < shape.size(); ++d) {
        if (start[d] >= shape[d]) return true;
        count[d] = std::min<hsize_t>(count[d], shape[d] - start[d]);
    }
    const Hdf5Handle stored(H5Dget_space(dataset));
    return H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr) >= 0 &&
           H5Sselect_hyperslab(memory, H5S_SELECT_SET, origin.data(), nullptr, count.data(), nullptr) >= 0 &&
           H5Dread(dataset, nativeHdf5Type(type), memory, stored, H5P_DEFAULT, samples) >= 0;
}

class Hdf5Dataset final : public Dataset {
public:
    explicit Hdf5Dataset(std::shared_ptr<const FileBytes> file) : file_(std::move(file)) {
        const auto lock = lockNetcdf();
        openArrays().clear();  // HDF5 would answer from its memory of a file that has since been rewritten
        contents_ = readHdf5Header(file_->name());
        chunked_.resize(contents_.arrays.size());
    }

    ~Hdf5Dataset() override {
        const auto lock = lockNetcdf();
        for (const Hdf5Array& array : contents_.arrays) {
            openArrays().remove_if([&](const OpenArray& open) { return open.array == &array; });
        }
    }

    const std::string& path() const override { return file_->name(); }
    const Header& header() const override { return contents_.header; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        if (samples.empty()) return;
        const Variable& stored = header().variables.at(variable.id);  // without the user's overrides
        const Hdf5Array& array = contents_.arrays[stored.id];
        const bool whole = slab.count == array.shape && std::ranges::all_of(slab.start, std::logical_not());
        if (whole && samples.size() == array.samples.size()) {
            std::ranges::copy(array.samples, samples.begin());
        } else if (const auto& chunked = chunkedArray(stored)) {
            chunked->read(slab, samples);
        } else {
            readByLibrary(stored, slab, samples);
        }
    }

private:
    const std::optional<ChunkedArray>& chunkedArray(const Variable& variable) const {
        return chunked_[variable.id].get([&]() -> std::optional<ChunkedArray> {
            // An axis is too small to repay an index.
            if (variable.chunkShape.size() < 2) return std::nullopt;
            file_->throwIfChanged();
            const auto lock = lockNetcdf();
            auto index = indexHdf5Chunks(path(), contents_.arrays[variable.id].link, variable);
            if (!index) return std::nullopt;
            if (index->fill.empty()) index->fill = fillSample(variable);
            return ChunkedArray(std::move(*index), file_);
        });
    }

    void readByLibrary(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const {
        // Where a file written without fill has no data, HDF5 leaves the buffer as it is.
        const std::vector<std::byte> fill = fillSample(variable);
        std::ranges::copy(fill, samples.begin());
        for (size_t done = fill.size(); done < samples.size(); done *= 2) {
            std::memcpy(&samples[done], samples.data(), std::min(done, samples.size() - done));
        }
        file_->throwIfChanged();
        const Hdf5Array& array = contents_.arrays[variable.id];
        const auto lock = lockNetcdf();
        nc_initialize();  // tells HDF5 where NetCDF's filters are
        std::list<OpenArray>& open = openArrays();
        if (const auto found = std::ranges::find(open, &array, &OpenArray::array); found != open.end()) {
            open.splice(open.begin(), open, found);
        } else {
            open.push_front({&array, openArray(path(), array)});
        }
        const hid_t dataset = open.front().dataset;
        const bool succeeded = readPart(dataset, variable.type, array.shape, slab, samples.data());
        const bool lacksFilter =
            !succeeded && H5Pall_filters_avail(Hdf5Handle(H5Dget_create_plist(dataset))) == 0;
        if (!succeeded || variable.chunkShape.size() < 2) open.pop_front();
        if (open.size() > 8) open.pop_back();
        if (lacksFilter) {
            throw Error(path() + " is compressed with a filter that is not installed",
                        "point HDF5_PLUGIN_PATH at the filter");
        }
        if (!succeeded) {
            throw Error(path() + " is truncated or damaged: " + variable.name + " cannot be read",
                        "copy or download it again");
        }
    }

    std::shared_ptr<const FileBytes> file_;
    Hdf5Header contents_;
    std::deque<Lazy<std::optional<ChunkedArray>>> chunked_;
};

}  // namespace

// A block of the user's own may come first, of 512 bytes times a power of two.
bool isHdf5(const ByteSource& file) {
    std::array<char, 8> signature{};
    for (uint64_t at = 0; at + signature.size() <= file.size(); at = std::max<uint64_t>(512, 2 * at)) {
        file.read(at, std::as_writable_bytes(std::span(signature)));
        const std::string_view text(signature.data(), signature.size());
        if (text == "\x89HDF\r\n\x1a\n") return true;
        if (at == 0 && text.starts_with("CDF")) return false;
    }
    return false;
}

std::shared_ptr<const Dataset> openNetcdf4(std::shared_ptr<const FileBytes> file) {
    return std::make_shared<Hdf5Dataset>(std::move(file));
}

}  // namespace fluxscope
