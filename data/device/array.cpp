#include "data/device/array.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

#include "data/device/cuda_runtime.h"

namespace fluxscope {
namespace {

constexpr size_t hugePageBytes = size_t{2} << 20;

// Rays stride through a volume, so huge pages save most of their TLB misses. Mapping also returns the
// memory to the system on release, which keeps the process within the caches' budgets.
std::shared_ptr<void> mapHugePages(size_t bytes) {
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    madvise(block, bytes, MADV_HUGEPAGE);
    return {block, [bytes](void* address) { munmap(address, bytes); }};
}

}  // namespace

std::shared_ptr<void> allocate(Backend backend, size_t bytes) {
    const size_t total = bytes + slackBytes;
    if (backend == Backend::Cuda) return {cuda::allocate(total), cuda::release};
    if (total >= hugePageBytes) return mapHugePages(total);
    static constexpr std::align_val_t cacheLine{64};
    return {operator new(total, cacheLine), [](void* address) { operator delete(address, cacheLine); }};
}

void copyIn(Backend backend, void* to, const void* host, size_t bytes) {
    if (bytes == 0) return;
    if (backend == Backend::Cuda) return cuda::upload(to, host, bytes);
    std::memcpy(to, host, bytes);
}

void copyOut(Backend backend, void* host, const void* from, size_t bytes) {
    if (bytes == 0) return;
    if (backend == Backend::Cuda) return cuda::download(host, from, bytes);
    std::memcpy(host, from, bytes);
}

}  // namespace fluxscope
