// Slurm listens at the address of its machine's name. Preloaded, this makes that the loopback's.
#include <cstdio>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int gethostname(char* name, size_t length) {
    return std::snprintf(name, length, "localhost") < 0 ? -1 : 0;
}
