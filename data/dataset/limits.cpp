#include "data/dataset/limits.h"

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {

void Limit::check(double count, const std::string& path) const {
    if (count <= most) return;
    throw Error(
        path + " has " + numberText(count, 12) + " " + what + ", and the limit is " + numberText(most, 12),
        "check that it is not damaged, or split it");
}

void checkShape(const Variable& variable, const std::string& path) {
    rankLimit.check(variable.dimensions.size(), path);
    double samples = 1;
    for (const Dimension& dimension : variable.dimensions) {
        lengthLimit.check(dimension.length, path);
        samples *= dimension.length;
    }
    sampleLimit.check(samples, path);
}

}  // namespace fluxscope
