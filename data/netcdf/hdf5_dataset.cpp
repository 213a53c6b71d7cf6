#include "data/netcdf/hdf5_dataset.h"

#include <netcdf.h>

#include <algorithm>
#include <deque>
#include <list>

#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/netcdf/hdf5_handle.h"
#include "data/netcdf/hdf5_header.h"
#include "data/netcdf/hdf5_index.h"
#include "data/netcdf/hdf5_samples.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/netcdf/remote_hdf5_dataset.h"

namespace fluxscope {
namespace {

// An array that the library decodes stays open, so that its cache of chunks serves the next read.
struct OpenArray {
    const Hdf5Array* array;
    Hdf5Handle dataset;
};

// The last used first. Use with the lock held. Never destroyed, since a dataset in a static may outlive it.
std::list<OpenArray>& openArrays() {
    static auto* const arrays = new std::list<OpenArray>;
    return *arrays;
}

Hdf5Handle openArray(const std::string& path, const Hdf5Array& array) {
    nc_initialize();  // tells HDF5 where NetCDF's filters are
    const Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, 1009, size_t{16} << 20, H5D_CHUNK_CACHE_W0_DEFAULT);
    return Hdf5Handle(H5Dopen2(openHdf5File(path), array.link.c_str(), access));
}

class Hdf5Dataset final : public Dataset {
public:
    explicit Hdf5Dataset(BytesPtr file) : file_(std::move(file)) {
        const auto lock = lockNetcdf();
        openArrays().clear();  // HDF5 would answer from its memory of a file that has since been rewritten
        contents_ = readHdf5Header(openHdf5File(path()), *file_);
        chunked_.resize(contents_.arrays.size());
    }

    ~Hdf5Dataset() override {
        const auto lock = lockNetcdf();
        for (const Hdf5Array& array : contents_.arrays) {
            openArrays().remove_if([&](const OpenArray& open) { return open.array == &array; });
        }
    }

    const std::string& path() const override { return file_->name(); }
    const Header& header() const override { return contents_.header; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        if (samples.empty()) return;
        const Variable& stored = header().variables.at(variable.id);  // without the user's overrides
        if (copyIfAtHand(contents_.arrays[stored.id], slab, samples)) return;
        if (const auto& chunked = chunkedArray(stored)) {
            chunked->read(slab, samples);
        } else {
            readByLibrary(stored, slab, samples);
        }
    }

private:
    const std::optional<ChunkedArray>& chunkedArray(const Variable& variable) const {
        return chunked_[variable.id].get([&]() -> std::optional<ChunkedArray> {
            // An axis is too small to repay an index.
            if (variable.chunkShape.size() < 2) return std::nullopt;
            file_->throwIfChanged();
            const auto lock = lockNetcdf();
            const Hdf5Handle file = openHdf5File(path());
            const Hdf5Handle dataset(H5Dopen2(file, contents_.arrays[variable.id].link.c_str(), H5P_DEFAULT));
            auto chunking = readHdf5Chunking(file, dataset, variable);
            if (!chunking || !listHdf5Chunks(dataset, *chunking)) return std::nullopt;
            return ChunkedArray(std::move(chunking->index), file_);
        });
    }

    void readByLibrary(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const {
        file_->throwIfChanged();
        const Hdf5Array& array = contents_.arrays[variable.id];
        const auto lock = lockNetcdf();

        std::list<OpenArray>& open = openArrays();
        if (const auto found = std::ranges::find(open, &array, &OpenArray::array); found != open.end()) {
            open.splice(open.begin(), open, found);
        } else {
            open.push_front({&array, openArray(path(), array)});
        }
        try {
            readHdf5Samples(open.front().dataset, variable, array, slab, samples, path());
        } catch (const Error&) {
            open.pop_front();
            throw;
        }
        if (variable.chunkShape.size() < 2) open.pop_front();
        if (open.size() > 8) open.pop_back();
    }

    BytesPtr file_;
    Hdf5Header contents_;
    std::deque<Lazy<std::optional<ChunkedArray>>> chunked_;
};

}  // namespace

// A block of the user's own may come first, of 512 bytes times a power of two.
bool isHdf5(const ByteSource& file) {
    std::array<char, 8> signature{};
    for (uint64_t at = 0; at + signature.size() <= file.size(); at = std::max<uint64_t>(512, 2 * at)) {
        file.read(at, std::as_writable_bytes(std::span(signature)));
        const std::string_view text(signature.data(), signature.size());
        if (text == "\x89HDF\r\n\x1a\n") return true;
        if (at == 0 && text.starts_with("CDF")) return false;
    }
    return false;
}

std::shared_ptr<const Dataset> openNetcdf4(BytesPtr file) {
    if (file->isRemote()) return openRemoteNetcdf4(std::move(file));
    return std::make_shared<Hdf5Dataset>(std::move(file));
}

}  // namespace fluxscope
