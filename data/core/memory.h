// The memory budget of this process, which each cache takes its share of.
#pragma once

#include <cstddef>

namespace fluxscope {

// A quarter of this machine's RAM, unless it has been set.
size_t memoryBudget();

// 0 restores the default.
void setMemoryBudget(size_t bytes);

// For a process that does one job and ends: maps that are freed stay at hand, which saves a fault for each of
// their pages.
void keepFreedMemory();

}  // namespace fluxscope
