// Lets GDAL read a ByteSource, so that its drivers share our cache, retries and cancelling.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "data/chunks/byte_source.h"

namespace fluxscope {

// The files that describe a remote raster, by what follows the stem of their names if its own ends in ".tif".
using Sidecars = std::map<std::string, BytesPtr>;

class LentBytes {
public:
    LentBytes(BytesPtr bytes, const Sidecars& sidecars);
    LentBytes(const LentBytes&) = delete;
    LentBytes& operator=(const LentBytes&) = delete;
    ~LentBytes();

    // It cannot be guessed, so no file can name it.
    std::string gdalName() const;

    // Runs work with GDAL. If a read failed during it, throws what that threw, whatever GDAL made of the
    // failure.
    static bool rethrowing(const std::function<bool()>& work);

private:
    std::string stem_;
};

}  // namespace fluxscope
