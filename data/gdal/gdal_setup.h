// Makes GDAL ready for use, and turns its errors into ours.
#pragma once

#include <string>

class VSIFilesystemHandler;

namespace fluxscope {

// Hold one around every use of GDAL or PROJ, on the thread that uses it. The first points them at their data,
// shuts their ways to the network, and registers GTiff, COG and MEM. No .aux.xml file is ever written.
class GdalScope {
public:
    GdalScope();
    GdalScope(const GdalScope&) = delete;
    GdalScope& operator=(const GdalScope&) = delete;
    ~GdalScope();

    // Throws "`cause` (GDAL's message); `remedy`" unless `succeeded` and GDAL has reported no failure.
    void check(bool succeeded, const std::string& cause, const std::string& remedy = {}) const;

    // For a failure that was expected.
    void forget() { failure_.clear(); }

private:
    std::string failure_;  // the first, which is nearest to the cause
};

// While it lives, GDAL on this thread follows no link that a file holds, such as that of a GeoJSON's "crs".
class NoLinks {
public:
    NoLinks();
    NoLinks(const NoLinks&) = delete;
    NoLinks& operator=(const NoLinks&) = delete;
    ~NoLinks();
};

// Loads a driver that is a plugin, such as "GRIB", once. Throws if it is not installed.
void loadGdalDriver(const std::string& name);

// Such as "/vsis3/". GDAL itself cannot reach these by name, so that no file can make it fetch anything.
VSIFilesystemHandler& networkFileSystem(const std::string& prefix);

// The path as GDAL must be given it, so that it is not taken for a driver's prefix or a virtual file system.
std::string gdalPath(const std::string& path);

}  // namespace fluxscope
