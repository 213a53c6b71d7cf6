#include "data/netcdf/remote_hdf5_dataset.h"

#include <netcdf.h>

#include <deque>

#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/netcdf/hdf5_handle.h"
#include "data/netcdf/hdf5_index.h"
#include "data/netcdf/hdf5_samples.h"
#include "data/remote/link.h"

namespace fluxscope {
namespace {

class RemoteHdf5Dataset final : public Dataset {
public:
    explicit RemoteHdf5Dataset(BytesPtr file) : file_(std::move(file)) {
        Hdf5Visit::pay(*file_, [this](hid_t root, Hdf5Visit&) { contents_ = readHdf5Header(root, *file_); });
        chunked_.resize(contents_.arrays.size());
    }

    const std::string& path() const override { return file_->name(); }
    const Header& header() const override { return contents_.header; }
    bool isRemote() const override { return true; }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        const Variable& stored = header().variables.at(variable.id);  // without the user's overrides
        if (samples.empty() || copyIfAtHand(contents_.arrays[stored.id], slab, samples)) return;
        if (const auto& chunked = chunkedArray(stored)) return chunked->read(slab, samples);
        withSecondLook([&] { readByLibrary(stored, slab, samples); });
    }

private:
    Hdf5Handle open(hid_t file, const Variable& variable) const {
        nc_initialize();  // tells HDF5 where NetCDF's filters are
        return Hdf5Handle(H5Dopen2(file, contents_.arrays[variable.id].link.c_str(), H5P_DEFAULT));
    }

    const std::optional<ChunkedArray>& chunkedArray(const Variable& variable) const {
        return chunked_[variable.id].get([&]() -> std::optional<ChunkedArray> {
            std::optional<Hdf5Chunking> chunking;
            Hdf5Visit::pay(*file_, [&](hid_t file, Hdf5Visit&) {
                chunking = readHdf5Chunking(file, open(file, variable), variable);
            });
            if (!chunking) return {};
            return ChunkedArray(chunking->index,
                                std::bind_front(&RemoteHdf5Dataset::findChunks, this, std::cref(variable),
                                                chunking->pipeline),
                                true);
        });
    }

    std::vector<std::optional<FoundChunk>> findChunks(const Variable& variable, Hdf5Pipeline pipeline,
                                                      std::span<const ChunkOrigin> origins) const {
        std::vector<Hdf5Place> places(origins.size());
        Hdf5Visit::pay(*file_, [&](hid_t file, Hdf5Visit& visit) {
            const Hdf5Handle dataset = open(file, variable);
            for (size_t k = 0; k < origins.size(); ++k) {
                if (places[k].kind == Hdf5Place::Unknown)
                    places[k] = findHdf5Chunk(dataset, origins[k], visit);
            }
        });
        std::vector<std::optional<FoundChunk>> chunks(origins.size());
        for (size_t k = 0; k < origins.size(); ++k) {
            if (places[k].kind == Hdf5Place::Unknown)
                throw Error(
                    path() + " is truncated or damaged: a chunk of " + variable.name + " cannot be found",
                    "upload it again");
            if (places[k].kind == Hdf5Place::Written)
                chunks[k] = {pipeline.chunkAt(places[k].range, places[k].skipped), file_};
        }
        return chunks;
    }

    // First finds all that the library will read, so that it is fetched in one round.
    void readByLibrary(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const {
        Hdf5Visit::pay(*file_, [&](hid_t file, Hdf5Visit& visit) {
            const auto read = [&](hid_t dataset) {
                readHdf5Samples(dataset, variable, contents_.arrays[variable.id], slab, samples, path());
            };
            const std::vector<size_t>& shape = variable.chunkShape;
            std::vector<ByteRange> ranges;
            // It is closed after this, as its cache then holds chunks that were never filled.
            if (const Hdf5Handle dataset = open(file, variable);
                H5Pget_nfilters(Hdf5Handle(H5Dget_create_plist(dataset))) == 0) {
                ranges = visit.samplesReadBy([&] { read(dataset); });
            } else {
                for (size_t k = 0; k < chunksTouched(shape, slab); ++k)
                    ranges.push_back(findHdf5Chunk(dataset, touchedChunk(shape, slab, k), visit).range);
            }
            for (const ByteRange range : ranges) visit.need(range);
            if (!visit.lacksAny()) read(open(file, variable));
        });
    }

    BytesPtr file_;
    Hdf5Header contents_;
    std::deque<Lazy<std::optional<ChunkedArray>>> chunked_;
};

}  // namespace

std::shared_ptr<const Dataset> openRemoteNetcdf4(BytesPtr file) {
    return std::make_shared<RemoteHdf5Dataset>(std::move(file));
}

}  // namespace fluxscope
