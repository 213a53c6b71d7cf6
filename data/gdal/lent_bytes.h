// Lets GDAL read a ByteSource, so that its drivers share our cache, retries and cancelling.
#pragma once

#include <functional>
#include <string>

#include "data/chunks/byte_source.h"

namespace fluxscope {

class LentBytes {
public:
    explicit LentBytes(BytesPtr bytes);
    LentBytes(const LentBytes&) = delete;
    LentBytes& operator=(const LentBytes&) = delete;
    ~LentBytes();

    // It cannot be guessed, so no file can name it.
    const std::string& gdalName() const { return name_; }

    // Runs work with GDAL. If a read failed during it, throws what that threw, whatever GDAL made of the
    // failure.
    static bool rethrowing(const std::function<bool()>& work);

private:
    std::string name_;
};

}  // namespace fluxscope
