// Handles of the HDF5 library. Use them with the NetCDF lock held.
#pragma once

#include <hdf5.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "data/dataset/dataset.h"

namespace fluxscope {

// Calls on a handle that failed to open fail in turn, so it is enough to check the last of a chain.
class Hdf5Handle {
public:
    explicit Hdf5Handle(hid_t id) : id_(id) {}
    Hdf5Handle(Hdf5Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    ~Hdf5Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }
    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

inline Hdf5Handle openHdf5File(const std::string& path) {
    // Many cluster file systems have no locks, and a change to the file is caught at each read anyway.
    const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    return Hdf5Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

inline hid_t nativeHdf5Type(SampleType type) {
    const std::array types{H5T_NATIVE_INT8,  H5T_NATIVE_UINT8,  H5T_NATIVE_INT16, H5T_NATIVE_UINT16,
                           H5T_NATIVE_INT32, H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64,
                           H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE};
    return types[static_cast<size_t>(type)];
}

}  // namespace fluxscope
