#include "data/netcdf/hdf5_index.h"

#include <algorithm>

#include "data/netcdf/hdf5_handle.h"
#include "data/netcdf/hdf5_samples.h"

namespace fluxscope {
namespace {

constexpr H5Z_filter_t zstdFilter = 32015;

// We decode a shuffle followed by one compressor, and either alone.
std::optional<Hdf5Pipeline> readPipeline(hid_t properties) {
    Hdf5Pipeline pipeline;
    for (int k = 0; k < H5Pget_nfilters(properties); ++k) {
        const H5Z_filter_t filter =
            H5Pget_filter2(properties, k, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
        if (filter == H5Z_FILTER_SHUFFLE && k == 0) {
            pipeline.shuffleBit = 1;
        } else if ((filter == H5Z_FILTER_DEFLATE || filter == zstdFilter) && pipeline.compressionBit == 0) {
            pipeline.compression = filter == zstdFilter ? Compression::Zstd : Compression::Deflate;
            pipeline.compressionBit = 1U << k;
        } else {
            return std::nullopt;
        }
    }
    return pipeline;
}

bool hasPlainSamples(hid_t dataset, const Variable& variable) {
    const Hdf5Handle type(H5Dget_type(dataset));
    const Hdf5Handle native(H5Tget_native_type(type, H5T_DIR_ASCEND));
    return H5Tequal(type, native) > 0 && H5Tget_size(type) == sampleBytes(variable.type);
}

// A variable may be shorter than its unlimited dimension, and the rest is then made up.
bool hasShape(hid_t dataset, const std::vector<size_t>& shape) {
    const Hdf5Handle space(H5Dget_space(dataset));
    std::vector<hsize_t> stored(H5S_MAX_RANK);
    stored.resize(std::max(H5Sget_simple_extent_dims(space, stored.data(), nullptr), 0));
    return std::ranges::equal(stored, shape);
}

// Versions of HDF5 disagree on whether a chunk's address counts the user block.
bool hasUserBlock(hid_t file) {
    const Hdf5Handle properties(H5Fget_create_plist(file));
    hsize_t bytes = 0;
    return H5Pget_userblock(properties, &bytes) < 0 || bytes > 0;
}

struct Listing {
    const Hdf5Pipeline& pipeline;
    ChunkIndex& index;
    std::vector<size_t> origin;
};

int listChunk(const hsize_t* origin, unsigned skipped, haddr_t address, hsize_t bytes, void* data) noexcept {
    auto& [pipeline, index, indices] = *static_cast<Listing*>(data);
    std::copy_n(origin, indices.size(), indices.begin());
    if (!std::ranges::equal(indices, index.shape, std::less())) return H5_ITER_CONT;
    try {
        index.chunks[index.numberOf(indices)] = pipeline.chunkAt({address, bytes}, skipped);
    } catch (const std::bad_alloc&) {
        return H5_ITER_ERROR;
    }
    return H5_ITER_CONT;
}

}  // namespace

std::optional<Hdf5Chunking> readHdf5Chunking(hid_t file, hid_t dataset, const Variable& variable) {
    const Hdf5Handle properties(H5Dget_create_plist(dataset));
    unsigned options = 0;
    if (H5Pget_layout(properties) != H5D_CHUNKED || H5Pget_chunk_opts(properties, &options) < 0 ||
        options != 0) {
        return std::nullopt;
    }

    ChunkIndex index{.name = variable.name, .chunkShape = variable.chunkShape};
    for (const Dimension& dimension : variable.dimensions) index.shape.push_back(dimension.length);
    const auto pipeline = readPipeline(properties);
    if (!pipeline || !hasPlainSamples(dataset, variable) || !hasShape(dataset, index.shape) ||
        hasUserBlock(file)) {
        return std::nullopt;
    }
    H5D_fill_value_t fill = H5D_FILL_VALUE_UNDEFINED;
    if (H5Pfill_value_defined(properties, &fill) >= 0 && fill == H5D_FILL_VALUE_USER_DEFINED) {
        index.fill.resize(sampleBytes(variable.type));
        if (H5Pget_fill_value(properties, nativeHdf5Type(variable.type), index.fill.data()) < 0)
            return std::nullopt;
    }
    if (index.fill.empty()) index.fill = fillSample(variable);
    return Hdf5Chunking{*pipeline, std::move(index)};
}

bool listHdf5Chunks(hid_t dataset, Hdf5Chunking& chunking) {
    Listing listing{chunking.pipeline, chunking.index, std::vector<size_t>(chunking.index.shape.size())};
    return H5Dchunk_iter(dataset, H5P_DEFAULT, listChunk, &listing) >= 0;
}

// HDF5's call for a chunk's address walks the whole index, and its call to read one fails alike for a chunk
// that was never written and for a damaged index. A read of one sample tells those two apart.
Hdf5Place findHdf5Chunk(hid_t dataset, const ChunkOrigin& origin, Hdf5Visit& visit) {
    const std::vector<hsize_t> start(origin.begin(), origin.end());
    Hdf5Place place;
    herr_t status = -1;
    double sample = 0;
    std::vector<ByteRange> ranges = visit.samplesReadBy(
        [&] { status = H5Dread_chunk(dataset, H5P_DEFAULT, start.data(), &place.skipped, &sample); });
    if (status >= 0 && ranges.size() == 1) return {Hdf5Place::Written, ranges[0], place.skipped};
    if (visit.lacksAny()) return {};

    const Hdf5Handle stored(H5Dget_space(dataset));
    if (H5Sselect_elements(stored, H5S_SELECT_SET, 1, start.data()) < 0) return {};
    if (H5Sselect_valid(stored) == 0) return {Hdf5Place::Unwritten};  // short of its unlimited dimension
    ranges = visit.samplesReadBy([&] {
        status = H5Dread(dataset, H5T_NATIVE_DOUBLE, Hdf5Handle(H5Screate(H5S_SCALAR)), stored, H5P_DEFAULT,
                         &sample);
    });
    return {status >= 0 && ranges.empty() ? Hdf5Place::Unwritten : Hdf5Place::Unknown};
}

void silenceHdf5() {
    [[maybe_unused]] thread_local const herr_t once = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

}  // namespace fluxscope
