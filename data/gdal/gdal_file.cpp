#include "data/gdal/gdal_file.h"

#include <algorithm>
#include <array>
#include <list>
#include <mutex>

#include "data/core/error.h"
#include "data/device/errand.h"
#include "data/gdal/gdal_setup.h"
#include "data/netcdf/netcdf_dataset.h"

namespace fluxscope {
namespace {

using Driver = GdalFile::Driver;

// In the order of SampleType.
constexpr std::array<GDALDataType, 11> gdalTypes{GDT_Int8,    GDT_Byte,    GDT_Int16,  GDT_UInt16,
                                                 GDT_Int32,   GDT_UInt32,  GDT_Int64,  GDT_UInt64,
                                                 GDT_Float32, GDT_Float64, GDT_Unknown};

// The GRIB decoder keeps state in globals.
std::unique_lock<std::mutex> lockFor(Driver driver) {
    static std::mutex grib;
    if (driver == Driver::GeoTiff || driver == Driver::Jpeg2000) return {};
    return driver == Driver::Grib ? std::unique_lock(grib) : lockNetcdf();
}

GDALDataset* openWith(Driver driver, const std::string& name, bool isRemote) {
    const std::array names{"GTiff", "GRIB", "HDF4", "HDF5", "JP2OpenJPEG"};
    const std::array<const char*, 2> allowed{names[static_cast<size_t>(driver)], nullptr};
    loadGdalDriver(allowed[0]);
    std::array<const char*, 2> options{};
    // On one thread, GDAL asks for all the tiles of a remote read at once.
    if (driver == Driver::GeoTiff && !isRemote) options[0] = "NUM_THREADS=ALL_CPUS";
    if (driver == Driver::Grib) {
        loadGdalDriver("JP2OpenJPEG");
        options[0] = "USE_IDX=NO";  // with an index, each field is decoded just to learn what it is
    }
    const bool arrays = driver == Driver::Hdf4 || driver == Driver::Hdf5;
    const unsigned flags =
        GDAL_OF_VERBOSE_ERROR | GDAL_OF_INTERNAL | (arrays ? GDAL_OF_MULTIDIM_RASTER : GDAL_OF_RASTER);
    return GDALDataset::Open(name.c_str(), flags, allowed.data(), options.data());
}

// Destroy it without the driver's lock, which it takes.
struct Handle {
    Handle(const GdalFile* of, std::string as, Driver with) : file(of), name(std::move(as)), driver(with) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() {
        const GdalScope quiet;
        const auto lock = lockFor(driver);
        if (dataset) GDALClose(dataset);
    }

    const GdalFile* file;
    std::string name;
    Driver driver;
    GDALDataset* dataset = nullptr;
};

// The last used first. A handle serves one thread at a time, so one that is in use is not here.
class IdleHandles {
public:
    std::list<Handle> take(const std::function<bool(const Handle&)>& wanted, size_t most) {
        const std::scoped_lock lock(mutex_);
        std::list<Handle> taken;
        for (auto next = handles_.begin(); next != handles_.end() && taken.size() < most;) {
            const auto handle = next++;
            if (wanted(*handle)) taken.splice(taken.end(), handles_, handle);
        }
        return taken;
    }

    // Leaves in `handles` those that there is no room for.
    void exchange(std::list<Handle>& handles) {
        const std::scoped_lock lock(mutex_);
        handles_.splice(handles_.begin(), handles);
        if (handles_.size() > mostIdle) handles.splice(handles.end(), handles_, std::prev(handles_.end()));
    }

    static constexpr size_t mostIdle = 8;

private:
    std::mutex mutex_;
    std::list<Handle> handles_;
};

// Never destroyed, since a dataset in a static may outlive it.
IdleHandles& idleHandles() {
    static auto* const handles = new IdleHandles;
    return *handles;
}

}  // namespace

GdalFile::GdalFile(BytesPtr bytes, Driver driver, const Sidecars& sidecars, const std::string& member)
    : bytes_(std::move(bytes)), driver_(driver) {
    if (bytes_->isRemote() && driver == Driver::Hdf4)
        throw Error(bytes_->name() + " is HDF4, which cannot be read by byte ranges",
                    "download it, or open it by ssh://");
    name_ = bytes_->isRemote() ? lent_.emplace(bytes_, sidecars).gdalName() : gdalPath(bytes_->name());
    if (!member.empty()) name_ = "/vsizip/{" + name_ + "}/" + member;
}

GdalFile::~GdalFile() {
    idleHandles().take([this](const Handle& handle) { return handle.file == this; }, IdleHandles::mostIdle);
}

void GdalFile::usePart(uint64_t offset, uint64_t size, const Work& work) const {
    useNamed("/vsisubfile/" + std::to_string(offset) + "_" + std::to_string(size) + "," + name_, work);
}

// A handle that has failed is not kept: its cache may hold a block that was half read.
void GdalFile::useNamed(const std::string& name, const Work& work) const {
    bytes_->throwIfChanged();
    if (currentErrand.distrustsCache) bytes_->forget();
    std::list<Handle> own = idleHandles().take(
        [&](const Handle& handle) { return handle.file == this && handle.name == name; }, 1);
    Handle& handle = own.empty() ? own.emplace_back(this, name, driver_) : own.front();
    {
        const GdalScope gdal;
        const auto lock = lockFor(driver_);
        // Beside a GRIB file, an .aux.xml holds the units that another program turned the values into.
        const CPLConfigOptionSetter sidecars("GDAL_PAM_ENABLED", driver_ == Driver::GeoTiff ? "YES" : "NO",
                                             false);
        const bool succeeded = LentBytes::rethrowing([&] {
            if (!handle.dataset) handle.dataset = openWith(driver_, name, lent_.has_value());
            return handle.dataset && work(*handle.dataset);
        });
        gdal.check(succeeded, bytes_->name() + " is truncated, damaged or of a kind that GDAL cannot read",
                   "copy it again, or convert it");
    }
    idleHandles().exchange(own);
}

SampleType sampleTypeOf(GDALDataType type) {
    if (type == GDT_Float16) return SampleType::Float32;
    return static_cast<SampleType>(std::find(gdalTypes.begin(), gdalTypes.end() - 1, type) -
                                   gdalTypes.begin());
}

GDALDataType gdalTypeOf(SampleType type) { return gdalTypes[static_cast<size_t>(type)]; }

}  // namespace fluxscope
