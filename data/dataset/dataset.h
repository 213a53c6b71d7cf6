// What a reader supplies, whatever the format: dimensions, attributes and bytes, with no meaning attached.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace fluxscope {

enum class SampleType { Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float32, Float64, Other };

// Calls `function` with a zero of the C++ type. Other is taken for double.
template <class Function>
auto withSampleType(SampleType type, const Function& function) {
    switch (type) {
        case SampleType::Int8:
            return function(int8_t{});
        case SampleType::UInt8:
            return function(uint8_t{});
        case SampleType::Int16:
            return function(int16_t{});
        case SampleType::UInt16:
            return function(uint16_t{});
        case SampleType::Int32:
            return function(int32_t{});
        case SampleType::UInt32:
            return function(uint32_t{});
        case SampleType::Int64:
            return function(int64_t{});
        case SampleType::UInt64:
            return function(uint64_t{});
        case SampleType::Float32:
            return function(float{});
        default:
            return function(double{});
    }
}

inline size_t sampleBytes(SampleType type) {
    return withSampleType(type, [](auto zero) { return sizeof zero; });
}
inline bool isReal(SampleType type) { return type == SampleType::Float32 || type == SampleType::Float64; }

// What NetCDF stores where nothing was written, unless the variable has a _FillValue.
inline double defaultFill(SampleType type) {
    constexpr std::array<double, 11> fills{
        -127, 255, -32767, 65535, -2147483647, 4294967295, -0x1p63, 0x1p64, 0x1.ep122, 0x1.ep122, 0};
    return fills[static_cast<size_t>(type)];
}

struct Attribute {
    std::string text;             // numbers are spelled out here too
    std::vector<double> numbers;  // text that spells numbers is parsed here too
    SampleType type = SampleType::Other;
    bool overridden = false;  // by the user
};

using Attributes = std::map<std::string, Attribute>;

struct Dimension {
    std::string name;
    size_t length = 0;
    bool operator==(const Dimension&) const = default;
};

struct Variable {
    std::string name;
    SampleType type = SampleType::Other;
    std::vector<Dimension> dimensions;  // the last varies fastest
    std::vector<size_t> chunkShape;     // empty if it is not stored in chunks
    Attributes attributes;
    int id = 0;                      // the reader's own
    std::vector<int> coarseFactors;  // rising; see Slab::factor
    std::string fault;  // why the reader cannot decode it, as a clause about "it"; its type is then Other

    const Attribute* attribute(const std::string& key) const {
        const auto found = attributes.find(key);
        return found == attributes.end() ? nullptr : &found->second;
    }
    // Empty if absent.
    std::string text(const std::string& key) const {
        const Attribute* found = attribute(key);
        return found ? found->text : std::string();
    }
};

struct Header {
    Attributes attributes;
    std::vector<Variable> variables;

    const Variable* variable(const std::string& name) const {
        for (const Variable& candidate : variables) {
            if (candidate.name == name) return &candidate;
        }
        return nullptr;
    }
};

inline size_t product(std::span<const size_t> lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), size_t{1}, std::multiplies());
}

// A box of a variable, in the variable's own dimensions.
struct Slab {
    std::vector<size_t> start;
    std::vector<size_t> count;
    // If over 1, one of the variable's coarseFactors. The last two dimensions then count blocks of that many
    // cells a side, for each of which the file keeps one value.
    int factor = 1;
};

class Dataset {
public:
    virtual ~Dataset() = default;

    virtual const std::string& path() const = 0;
    virtual const Header& header() const = 0;
    virtual bool isRemote() const { return false; }

    // The stored samples, in this machine's byte order. Safe to call from many threads at once.
    virtual void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const = 0;
};

}  // namespace fluxscope
