#include "data/netcdf/hdf5_index.h"

#include <hdf5.h>

#include <algorithm>

namespace fluxscope {
namespace {

constexpr H5Z_filter_t zstdFilter = 32015;

// Calls on a handle that failed to open fail in turn, so it is enough to check the last of a chain.
class Handle {
public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }
    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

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
    const Handle type(H5Dget_type(dataset));
    const Handle native(H5Tget_native_type(type, H5T_DIR_ASCEND));
    return H5Tequal(type, native) > 0 && H5Tget_size(type) == sampleBytes(variable.type);
}

// A variable may be shorter than its unlimited dimension, and NetCDF-C then makes up the rest.
bool hasShape(hid_t dataset, const std::vector<size_t>& shape) {
    const Handle space(H5Dget_space(dataset));
    std::vector<hsize_t> stored(H5S_MAX_RANK);
    stored.resize(std::max(H5Sget_simple_extent_dims(space, stored.data(), nullptr), 0));
    return std::ranges::equal(stored, shape);
}

// Versions of HDF5 disagree on whether a chunk's address counts the user block.
bool hasUserBlock(hid_t file) {
    const Handle properties(H5Fget_create_plist(file));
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

bool isHdf5(const std::string& path) { return H5Fis_accessible(path.c_str(), H5P_DEFAULT) > 0; }

std::optional<ChunkIndex> indexHdf5Chunks(const std::string& path, const Variable& variable) {
    // Many cluster file systems have no locks, and a change to the file is caught at each read anyway.
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
    // NetCDF-C renames a variable that shares its name with a dimension and is not its coordinate.
    const std::string renamed = "_nc4_non_coord_" + variable.name;
    const std::string name = H5Lexists(file, renamed.c_str(), H5P_DEFAULT) > 0 ? renamed : variable.name;
    const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const Handle properties(H5Dget_create_plist(dataset));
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
    Listing listing{*pipeline, std::move(index), std::vector<size_t>(variable.dimensions.size())};
    if (H5Dchunk_iter(dataset, H5P_DEFAULT, listChunk, &listing) < 0) return std::nullopt;
    return std::move(listing.index);
}

void silenceHdf5() {
    [[maybe_unused]] thread_local const herr_t once = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

}  // namespace fluxscope
