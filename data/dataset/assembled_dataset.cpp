#include "data/dataset/assembled_dataset.h"

#include <cstring>

#include "data/dataset/limits.h"
#include "data/remote/link.h"

namespace fluxscope {

void AssembledDataset::add(Variable variable, Reader reader) {
    variableLimit.check(readers_.size() + 1, path_);
    checkShape(variable, path_);
    variable.id = readers_.size();
    header_.variables.push_back(std::move(variable));
    readers_.push_back(std::move(reader));
}

void AssembledDataset::read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const {
    if (samples.empty()) return;
    const auto read = [&] { readers_.at(variable.id)(slab, samples); };
    isRemote_ ? withSecondLook(read) : read();
}

void AssembledDataset::addComputed(Variable variable, std::function<double(size_t)> valueAt) {
    variable.type = SampleType::Float64;
    Reader reader = [dimensions = variable.dimensions, valueAt = std::move(valueAt)](
                        const Slab& slab, std::span<std::byte> samples) {
        for (size_t k = 0; k < samples.size() / sizeof(double); ++k) {
            size_t place = 0;
            for (size_t d = dimensions.size(), rest = k, stride = 1; d-- > 0;
                 stride *= dimensions[d].length) {
                place += (slab.start[d] + rest % slab.count[d]) * stride;
                rest /= slab.count[d];
            }
            const double value = valueAt(place);
            std::memcpy(&samples[k * sizeof value], &value, sizeof value);
        }
    };
    add(std::move(variable), std::move(reader));
}

}  // namespace fluxscope
