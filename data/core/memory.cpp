#include "data/core/memory.h"

#include <malloc.h>
#include <unistd.h>

#include <atomic>

namespace fluxscope {
namespace {
std::atomic<size_t> chosen = 0;
}

size_t memoryBudget() {
    static const size_t quarter = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 4;
    return chosen > 0 ? chosen.load() : quarter;
}

void keepFreedMemory() {
    if (memoryBudget() < 1'000'000'000) return;
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 64 << 20);
}

void setMemoryBudget(size_t bytes) {
    chosen = bytes;
    // Otherwise each thread's heap keeps the maps that it has freed, which is quicker but adds up to 100 MB
    // or more.
    if (memoryBudget() < 1'000'000'000) mallopt(M_MMAP_THRESHOLD, 1 << 20);
}

}  // namespace fluxscope
