#include "data/gdal/gdal_setup.h"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_string.h>
#include <cpl_vsi_virtual.h>
#include <dlfcn.h>
#include <gdal.h>
#include <gdal_frmts.h>
#include <ogr_srs_api.h>
#include <ogrsf_frmts.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

// With no environment activated, the data that match the library are those installed beside it.
void pointAtData() {
    Dl_info library{};
    if (dladdr(dlsym(RTLD_DEFAULT, "GDALVersionInfo"), &library) == 0) return;
    const fs::path lib = fs::path(library.dli_fname).parent_path();
    const fs::path share = lib.parent_path() / "share";
    std::error_code error;
    if (exists(share / "gdal", error)) CPLSetConfigOption("GDAL_DATA", (share / "gdal").c_str());
    if (exists(lib / "gdalplugins", error)) {
        CPLSetConfigOption("GDAL_DRIVER_PATH", (lib / "gdalplugins").c_str());
    }
    if (const fs::path proj = share / "proj"; exists(proj / "proj.db", error)) {
        OSRSetPROJSearchPaths(std::array<const char*, 2>{proj.c_str(), nullptr}.data());
    }
}

std::map<std::string, VSIFilesystemHandler*> networkSystems;

// A file can name another for GDAL to open, such as its overviews, and that name can be an address. GDAL
// calls some of its network file systems local, so only those that we use are kept.
void shutNetwork() {
    OSRSetPROJEnableNetwork(0);
    CPLStringList prefixes(VSIGetFileSystemsPrefixes());
    prefixes.AddString("/vsicurl?");
    for (const char* prefix : prefixes) {
        if (isOneOf(prefix, {"/vsimem/", "/vsisubfile/", "/vsizip/"})) continue;
        networkSystems[prefix] = VSIFileManager::GetHandler(prefix);
        VSIRemovePluginHandler(prefix);
    }
}

// Never all drivers: netCDF's calls NetCDF-C outside our lock, and VRT's opens whatever a file names.
bool setUp() {
    pointAtData();
    shutNetwork();
    CPLSetConfigOption("GDAL_PAM_ENABLE_MARK_DIRTY", "NO");       // sidecars are read, but not written
    CPLSetConfigOption("GDAL_DISABLE_READDIR_ON_OPEN", "TRUE");   // or each of n files lists all n
    CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE");  // or a tile that is cut short reads as grey
    CPLSetConfigOption("GRIB_NORMALIZE_UNITS", "NO");
    GDALSetCacheMax64(int64_t{64} << 20);
    GDALRegister_GTiff();
    GDALRegister_COG();
    GDALRegister_MEM();
    RegisterOGRXLSX();
    GDALRegister_PNG();  // GRIB2 fields may be packed as PNG
    return true;
}

void keepFailure(CPLErr level, CPLErrorNum /*number*/, const char* message) {
    std::string& failure = *static_cast<std::string*>(CPLGetErrorHandlerUserData());
    if (level < CE_Failure || !failure.empty()) return;
    failure = trimmed(message);
    std::ranges::replace(failure, '\n', ' ');
}

}  // namespace

GdalScope::GdalScope() {
    [[maybe_unused]] static const bool once = setUp();
    CPLPushErrorHandlerEx(keepFailure, &failure_);
}

GdalScope::~GdalScope() { CPLPopErrorHandler(); }

void GdalScope::check(bool succeeded, const std::string& cause, const std::string& remedy) const {
    if (succeeded && failure_.empty()) return;
    throw Error(failure_.empty() ? cause : cause + " (" + failure_ + ")", remedy);
}

NoLinks::NoLinks() {
    const auto refuse = [](auto...) {
        CPLError(CE_Failure, CPLE_NotSupported, "it links to an address, which is not followed");
        auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
        result->nStatus = 1;
        return result;
    };
    CPLHTTPPushFetchCallback(refuse, nullptr);
}

NoLinks::~NoLinks() { CPLHTTPPopFetchCallback(); }

void loadGdalDriver(const std::string& name) {
    static std::mutex mutex;
    const GdalScope gdal;
    const std::scoped_lock lock(mutex);
    if (GDALGetDriverByName(name.c_str())) return;
    gdal.check(GDALRegisterPlugin(name.c_str()) == CE_None, "GDAL's " + name + " driver cannot be loaded",
               "install GDAL's plugin for it");
}

VSIFilesystemHandler& networkFileSystem(const std::string& prefix) {
    const GdalScope gdal;
    return *networkSystems.at(prefix);
}

std::string gdalPath(const std::string& path) {
    if (path.starts_with("/vsi")) return "/." + path;
    return path.starts_with('/') ? path : "./" + path;
}

}  // namespace fluxscope
