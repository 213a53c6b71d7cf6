#include "data/core/memory.h"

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

void setMemoryBudget(size_t bytes) { chosen = bytes; }

}  // namespace fluxscope
