// A file that is read through GDAL, from any thread and without a handle of its own.
#pragma once

#include <gdal_priv.h>

#include <functional>
#include <optional>
#include <string>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"
#include "data/gdal/lent_bytes.h"

namespace fluxscope {

class GdalFile {
public:
    enum class Driver { GeoTiff, Grib, Hdf4, Hdf5, Jpeg2000 };

    // Returns whether it succeeded.
    using Work = std::function<bool(GDALDataset&)>;

    // With a `member`, the bytes are a zip archive that holds the file.
    GdalFile(BytesPtr bytes, Driver driver, const Sidecars& sidecars = {}, const std::string& member = {});
    GdalFile(const GdalFile&) = delete;
    GdalFile& operator=(const GdalFile&) = delete;
    ~GdalFile();

    const ByteSource& bytes() const { return *bytes_; }

    // Lends `work` a handle, under the lock that the driver needs. Throws, naming the file, if the file has
    // changed, the work fails, or GDAL reports a failure.
    void use(const Work& work) const { useNamed(name_, work); }

    // The same, on a run of the file's bytes that is whole in itself.
    void usePart(uint64_t offset, uint64_t size, const Work& work) const;

private:
    void useNamed(const std::string& name, const Work& work) const;

    BytesPtr bytes_;
    std::optional<LentBytes> lent_;  // if they are remote
    Driver driver_;
    std::string name_;
};

// Other and GDT_Unknown stand for each other.
SampleType sampleTypeOf(GDALDataType type);
GDALDataType gdalTypeOf(SampleType type);

}  // namespace fluxscope
