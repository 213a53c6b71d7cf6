// Binning on the GPU: a stable radix sort by slice, then another of every (tile, particle) pair by tile.
#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "render/kernels/binning.h"

namespace fluxscope {
namespace {

constexpr int threads = 256;
int blocksFor(int count) { return count / threads + 1; }
__device__ int threadNumber() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void rankParticles(BinParticles job, uint32_t* ranks, uint32_t* particles) {
    const int particle = threadNumber();
    if (particle >= job.particleCount) return;
    ranks[particle] = job.rankOf(particle);
    particles[particle] = particle;
}

// One count more than the particles, so that the scan ends with the total.
__global__ void countTiles(BinParticles job, const uint32_t* order, uint32_t* counts) {
    const int n = threadNumber();
    if (n > job.particleCount) return;
    counts[n] =
        n < job.particleCount ? TileRange(job.footprints[order[n]], job.width, job.height).count() : 0;
}

__global__ void listTiles(BinParticles job, const uint32_t* order, const uint32_t* offsets, uint32_t* tiles,
                          uint32_t* particles) {
    const int n = threadNumber();
    if (n >= job.particleCount) return;
    const TileRange range(job.footprints[order[n]], job.width, job.height);
    uint32_t entry = offsets[n];
    for (int y = range.firstY; y <= range.lastY; ++y) {
        for (int x = range.firstX; x <= range.lastX; ++x, ++entry) {
            tiles[entry] = y * tilesAcross(job.width) + x;
            particles[entry] = order[n];
        }
    }
}

__global__ void findStarts(const uint32_t* sortedTiles, uint32_t entryCount, int tileCount,
                           uint32_t* starts) {
    const int tile = threadNumber();
    if (tile > tileCount) return;
    uint32_t low = 0;
    for (uint32_t high = entryCount; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (sortedTiles[middle] < static_cast<uint32_t>(tile)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    starts[tile] = low;
}

// CUB is called twice: first to learn how much scratch space it needs.
template <class Call>
void withWorkspace(Array<std::byte>& workspace, Call call) {
    size_t bytes = 0;
    cuda::check(call(nullptr, bytes));
    cuda::check(call(workspace.resize(bytes + 1), bytes));
}

void sortPairs(Bins& bins, const uint32_t* keys, uint32_t* sortedKeys, const uint32_t* values,
               uint32_t* sortedValues, uint32_t count, uint32_t greatestKey) {
    const int bits = static_cast<int>(std::bit_width(greatestKey));
    withWorkspace(bins.workspace, [&](void* space, size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(space, bytes, keys, sortedKeys, values, sortedValues, count, 0,
                                               bits);
    });
}

}  // namespace

void runOn(OnCuda, const BinParticles& job) {
    Bins& bins = *job.bins;
    const int count = job.particleCount;
    const size_t pitch = count + 1;
    uint32_t* const ranks = bins.scratch.resize(4 * pitch);
    uint32_t* const numbers = ranks + pitch;
    uint32_t* const offsets = numbers + pitch;
    uint32_t* const order = offsets + pitch;
    rankParticles<<<blocksFor(count), threads>>>(job, ranks, numbers);
    sortPairs(bins, ranks, offsets, numbers, order, count, job.sliceCount);

    uint32_t* const counts = ranks;
    countTiles<<<blocksFor(count), threads>>>(job, order, counts);
    withWorkspace(bins.workspace, [&](void* space, size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(space, bytes, counts, offsets, count + 1);
    });
    uint32_t entryCount = 0;
    cuda::download(&entryCount, offsets + count, sizeof entryCount);

    uint32_t* const tiles = bins.keys.resize(size_t{3} * entryCount);
    uint32_t* const sortedTiles = tiles + entryCount;
    uint32_t* const particles = sortedTiles + entryCount;
    listTiles<<<blocksFor(count), threads>>>(job, order, offsets, tiles, particles);
    sortPairs(bins, tiles, sortedTiles, particles, bins.entries.resize(entryCount), entryCount,
              job.tileCount());
    findStarts<<<blocksFor(job.tileCount()), threads>>>(sortedTiles, entryCount, job.tileCount(),
                                                        bins.tileStarts.resize(job.tileCount() + 1));
    cuda::check(cudaGetLastError());
}

}  // namespace fluxscope
