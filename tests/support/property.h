// Seeded property tests. Link rapidcheck. Set RC_PARAMS to try other seeds or more cases.
#pragma once

#include <rapidcheck.h>

#include <cstdlib>

namespace fluxscope::test {

// Runs the property on many cases, and prints the smallest that fails.
inline bool holds(void (*property)()) {
    setenv("RC_PARAMS", "seed=1 max_success=100", 0);
    return rc::check(property);
}

// Within a property: a number of least..most, from the whole range even in the first cases.
inline int any(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

}  // namespace fluxscope::test
