#include "data/gdal/lent_bytes.h"

#include <cpl_vsi.h>

#include <format>
#include <map>
#include <mutex>
#include <random>
#include <utility>

#include "data/gdal/gdal_setup.h"

namespace fluxscope {
namespace {

constexpr const char* prefix = "/vsifluxscope/";

thread_local std::exception_ptr readFailure;

struct Loans {
    std::mutex mutex;
    std::map<std::string, BytesPtr> byName;  // without the prefix, as GDAL gives it

    BytesPtr find(const char* name) {
        const std::scoped_lock lock(mutex);
        return byName.contains(name) ? byName.at(name) : nullptr;
    }
};

Loans& loans() {
    static auto* const all = new Loans;
    return *all;
}

struct Cursor {
    BytesPtr bytes;
    uint64_t at = 0;
    bool passedEnd = false;
};

Cursor& cursorOf(void* file) { return *static_cast<Cursor*>(file); }

// After one failure GDAL may ask again, and each time would wait as long.
bool succeeds(const std::function<void()>& read) noexcept {
    try {
        if (!readFailure) read();
    } catch (...) {
        readFailure = std::current_exception();
    }
    return !readFailure;
}

size_t readNext(void* file, void* into, size_t size, size_t count) {
    auto& [bytes, at, passedEnd] = cursorOf(file);
    const size_t length = std::min<uint64_t>(size * count, bytes->size() - std::min(at, bytes->size()));
    passedEnd = length < size * count;
    if (length == 0 || !succeeds([&] { bytes->read(at, {static_cast<std::byte*>(into), length}); })) return 0;
    at += length;
    return length / size;
}

int readRanges(void* file, int count, void** into, const vsi_l_offset* offsets, const size_t* sizes) {
    return succeeds([&] {
        std::vector<RangeRead> reads(count);
        for (int k = 0; k < count; ++k) reads[k] = {offsets[k], {static_cast<std::byte*>(into[k]), sizes[k]}};
        cursorOf(file).bytes->readMany(reads);
    })
               ? 0
               : -1;
}

bool install() {
    const GdalScope gdal;
    VSIFilesystemPluginCallbacksStruct* calls = VSIAllocFilesystemPluginCallbacksStruct();
    calls->stat = [](void*, const char* name, VSIStatBufL* status, int) {
        const BytesPtr bytes = loans().find(name);
        status->st_size = bytes ? bytes->size() : 0;
        status->st_mode = S_IFREG;
        return bytes ? 0 : -1;
    };
    calls->open = [](void*, const char* name, const char*) -> void* {
        const BytesPtr bytes = loans().find(name);
        return bytes ? new Cursor{bytes} : nullptr;
    };
    calls->close = [](void* file) {
        delete &cursorOf(file);
        return 0;
    };
    calls->tell = [](void* file) -> vsi_l_offset { return cursorOf(file).at; };
    calls->seek = [](void* file, vsi_l_offset offset, int from) {
        auto& [bytes, at, passedEnd] = cursorOf(file);
        at = offset + (from == SEEK_END ? bytes->size() : from == SEEK_CUR ? at : 0);
        passedEnd = false;
        return 0;
    };
    calls->eof = [](void* file) { return cursorOf(file).passedEnd ? 1 : 0; };
    calls->error = [](void*) { return readFailure ? 1 : 0; };
    calls->clear_err = [](void* file) { cursorOf(file).passedEnd = false; };
    calls->read = readNext;
    calls->read_multi_range = readRanges;
    VSIInstallPluginHandler(prefix, calls);
    VSIFreeFilesystemPluginCallbacksStruct(calls);
    return true;
}

}  // namespace

LentBytes::LentBytes(BytesPtr bytes, const Sidecars& sidecars) {
    [[maybe_unused]] static const bool once = install();
    std::random_device random;
    stem_ = std::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
    const std::scoped_lock lock(loans().mutex);
    loans().byName[stem_ + ".tif"] = std::move(bytes);
    for (const auto& [ending, sidecar] : sidecars) loans().byName[stem_ + ending] = sidecar;
}

LentBytes::~LentBytes() {
    const std::scoped_lock lock(loans().mutex);
    std::erase_if(loans().byName, [this](const auto& loan) { return loan.first.starts_with(stem_); });
}

std::string LentBytes::gdalName() const { return prefix + stem_ + ".tif"; }

bool LentBytes::rethrowing(const std::function<bool()>& work) {
    readFailure = nullptr;
    try {
        const bool succeeded = work();
        if (!readFailure) return succeeded;
    } catch (...) {
        if (!readFailure) throw;
    }
    std::rethrow_exception(std::exchange(readFailure, nullptr));
}

}  // namespace fluxscope
