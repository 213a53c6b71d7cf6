#include "data/netcdf/hdf5_samples.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "data/core/error.h"
#include "data/netcdf/hdf5_handle.h"

namespace fluxscope {
namespace {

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

}  // namespace

Bytes fillSample(const Variable& variable) {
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

bool copyIfAtHand(const Hdf5Array& array, const Slab& slab, std::span<std::byte> samples) {
    const bool whole = slab.count == array.shape && std::ranges::all_of(slab.start, std::logical_not());
    if (!whole || samples.size() != array.samples.size()) return false;
    std::ranges::copy(array.samples, samples.begin());
    return true;
}

void readHdf5Samples(hid_t dataset, const Variable& variable, const Hdf5Array& array, const Slab& slab,
                     std::span<std::byte> samples, const std::string& path) {
    // Where a file written without fill has no data, HDF5 leaves the buffer as it is.
    const Bytes fill = fillSample(variable);
    std::ranges::copy(fill, samples.begin());
    for (size_t done = fill.size(); done < samples.size(); done *= 2) {
        std::memcpy(&samples[done], samples.data(), std::min(done, samples.size() - done));
    }
    if (readPart(dataset, variable.type, array.shape, slab, samples.data())) return;
    if (H5Pall_filters_avail(Hdf5Handle(H5Dget_create_plist(dataset))) == 0) {
        throw Error(path + " is compressed with a filter that is not installed",
                    "point HDF5_PLUGIN_PATH at the filter");
    }
    throw Error(path + " is truncated or damaged: " + variable.name + " cannot be read",
                "copy or download it again");
}

}  // namespace fluxscope
