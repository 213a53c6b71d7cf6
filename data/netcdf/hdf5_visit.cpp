#include "data/netcdf/hdf5_visit.h"

#include <H5FDdevelop.h>

#include <algorithm>

#include "data/core/at_exit.h"
#include "data/core/error.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/netcdf/hdf5_handle.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/remote/link.h"

namespace fluxscope {

// An HDF5 file driver for the visit that is given as its settings.
struct Hdf5Visit::Driver {
    H5FD_t base{};
    Hdf5Visit* visit = nullptr;
    haddr_t allocatedEnd = 0;

    static Driver& of(const H5FD_t* file) { return *reinterpret_cast<Driver*>(const_cast<H5FD_t*>(file)); }

    static hid_t enrol() {
        static H5FD_class_t calls{.version = H5FD_CLASS_VERSION,
                                  .value = 500,  // from the range for private use
                                  .name = "fluxscope",
                                  .maxaddr = HADDR_MAX / 2,
                                  .fc_degree = H5F_CLOSE_STRONG,
                                  .fapl_size = sizeof(Hdf5Visit*)};
        calls.open = [](const char*, unsigned, hid_t access, haddr_t) {
            return &(new Driver{.visit = *static_cast<Hdf5Visit* const*>(H5Pget_driver_info(access))})->base;
        };
        calls.close = [](H5FD_t* file) {
            delete &of(file);
            return 0;
        };
        calls.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return of(file).allocatedEnd; };
        calls.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
            of(file).allocatedEnd = end;
            return 0;
        };
        calls.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t {
            return of(file).visit->file_.size();
        };
        calls.read = [](H5FD_t* file, H5FD_mem_t type, hid_t, haddr_t at, size_t size, void* into) noexcept {
            try {
                return of(file).visit->read({at, size}, type == H5FD_MEM_DRAW, static_cast<std::byte*>(into))
                           ? 0
                           : -1;
            } catch (...) {
                return -1;
            }
        };
        calls.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, size_t, const void*) { return -1; };
        return H5FDregister(&calls);
    }
};

void Hdf5Visit::pay(const ByteSource& file, const std::function<void(hid_t, Hdf5Visit&)>& work) {
    if (currentErrand.distrustsCache) file.forget();
    for (Hdf5Visit visit(file);; visit.fetchLacking()) {
        const auto lock = lockNetcdf();
        static const hid_t driver = Driver::enrol();
        const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
        Hdf5Visit* const settings = &visit;
        H5Pset_driver(access, driver, static_cast<const void*>(&settings));
        try {
            work(Hdf5Handle(H5Fopen("remote", H5F_ACC_RDONLY, access)), visit);
        } catch (const Error&) {
            if (!visit.lacksAny()) throw;
        }
        if (!visit.lacksAny()) return;
    }
}

std::vector<ByteRange> Hdf5Visit::samplesReadBy(const std::function<void()>& call) {
    std::vector<ByteRange> ranges;
    const AtExit ending([this] { noted_ = nullptr; });
    noted_ = &ranges;
    call();
    return ranges;
}

void Hdf5Visit::need(ByteRange range) {
    if (const Key key(range.offset, range.length); range.length > 0 && !fetched_.contains(key))
        lacking_[key] = true;
}

bool Hdf5Visit::read(ByteRange range, bool isSamples, std::byte* into) {
    if (range.offset > file_.size() || range.length > file_.size() - range.offset) return false;
    if (noted_ && isSamples) {
        noted_->push_back(range);
        return true;
    }
    const Key key(range.offset, range.length);
    if (const auto found = fetched_.find(key); found != fetched_.end()) {
        std::ranges::copy(found->second, into);
        return true;
    }
    if (file_.readIfAtHand(range.offset, {into, range.length})) return true;
    lacking_.emplace(key, false);
    return false;
}

// Structures come with the block around them, where their neighbours lie.
void Hdf5Visit::fetchLacking() {
    std::vector<RangeRead> structures;
    std::vector<RangeRead> samples;
    for (const auto& [key, isSamples] : std::exchange(lacking_, {}))
        (isSamples ? samples : structures).push_back({key.first, fetched_[key] = Bytes(key.second)});
    overlapEach(structures.size() + 1, mostRequestsInFlight, [&](size_t k) {
        k == 0 ? file_.readMany(samples) : file_.read(structures[k - 1].offset, structures[k - 1].bytes);
    });
}

}  // namespace fluxscope
