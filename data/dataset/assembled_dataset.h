// A dataset that a reader puts together, for a format that does not itself have CF's variables.
#pragma once

#include <functional>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

class AssembledDataset final : public Dataset {
public:
    // Must be safe to call from many threads at once. Never called for an empty slab.
    using Reader = std::function<void(const Slab& slab, std::span<std::byte> samples)>;

    explicit AssembledDataset(const ByteSource& file) : path_(file.name()), isRemote_(file.isRemote()) {}

    Attributes& attributes() { return header_.attributes; }

    // Both throw beyond the limits.
    void add(Variable variable, Reader reader);

    // A variable of doubles, given by their place in the whole array.
    void addComputed(Variable variable, std::function<double(size_t)> valueAt);

    const std::string& path() const override { return path_; }
    const Header& header() const override { return header_; }
    bool isRemote() const override { return isRemote_; }
    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override;

private:
    std::string path_;
    bool isRemote_;
    Header header_;
    std::vector<Reader> readers_;
};

}  // namespace fluxscope
