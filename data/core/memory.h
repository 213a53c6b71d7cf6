// The memory budget of this process, which each cache takes its share of.
#pragma once

#include <cstddef>

namespace fluxscope {

// A quarter of this machine's RAM, unless it has been set.
size_t memoryBudget();

// 0 restores the default.
void setMemoryBudget(size_t bytes);

}  // namespace fluxscope
