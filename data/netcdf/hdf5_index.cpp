#include "data/netcdf/hdf5_index.h"

#include <algorithm>

#include "data/netcdf/hdf5_handle.h"

namespace fluxscope {
namespace {

constexpr H5Z_filter_t zstdFilter = 32015;

// A chunk's filter mask has a bit set for each filter that was skipped.
struct Pipeline {
    Compression compression = Compression::None;
    unsigned compressionBit = 0;
    unsigned shuffleBit = 0;
};

// We decode a shuffle followed by one compressor, and either alone.
std::optional<Pipeline> readPipeline(hid_t properties) {
    Pipeline pipeline;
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
    Pipeline pipeline;
    ChunkIndex index;
    std::vector<size_t> origin;
};

int listChunk(const hsize_t* origin, unsigned skipped, haddr_t address, hsize_t bytes, void* data) noexcept {
    auto& [pipeline, index, indices] = *static_cast<Listing*>(data);
    std::copy_n(origin, indices.size(), indices.begin());
    if (!std::ranges::equal(indices, index.shape, std::less())) return H5_ITER_CONT;
    try {
        index.chunks[index.numberOf(indices)] = {
            address, bytes, pipeline.compressionBit & ~skipped ? pipeline.compression : Compression::None,
            (pipeline.shuffleBit & ~skipped) != 0};
    } catch (const std::bad_alloc&) {
        return H5_ITER_ERROR;
    }
    return H5_ITER_CONT;
}

}  // namespace

std::optional<ChunkIndex> indexHdf5Chunks(const std::string& path, const std::string& link,
                                          const Variable& variable) {
    const Hdf5Handle file = openHdf5File(path);
    const Hdf5Handle dataset(H5Dopen2(file, link.c_str(), H5P_DEFAULT));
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
    Listing listing{*pipeline, std::move(index), std::vector<size_t>(variable.dimensions.size())};
    if (H5Dchunk_iter(dataset, H5P_DEFAULT, listChunk, &listing) < 0) return std::nullopt;
    return std::move(listing.index);
}

void silenceHdf5() {
    [[maybe_unused]] thread_local const herr_t once = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

}  // namespace fluxscope
