// Thrift's compact protocol, as far as Parquet's headers need it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>

namespace fluxscope::thrift {

inline std::string varint(uint64_t value) {
    std::string bytes;
    for (; value > 127; value >>= 7) bytes += static_cast<char>(value | 128);
    return bytes + static_cast<char>(value);
}

inline std::string zigzag(int64_t value) {
    return varint(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
}

inline std::string binary(const std::string& bytes) { return varint(bytes.size()) + bytes; }

enum Kind : uint8_t { True = 1, False = 2, Int32 = 5, Int64 = 6, Binary = 8, List = 9, Structure = 12 };

// Its fields are given by their numbers, which rise by at most 15.
class Struct {
public:
    Struct& flag(int field, bool value) { return add(field, value ? True : False, ""); }
    Struct& int32(int field, int64_t value) { return add(field, Int32, zigzag(value)); }
    Struct& int64(int field, int64_t value) { return add(field, Int64, zigzag(value)); }
    Struct& text(int field, const std::string& value) { return add(field, Binary, binary(value)); }
    Struct& with(int field, const Struct& inner) { return add(field, Structure, inner.bytes()); }

    // Of items that are encoded already.
    Struct& list(int field, Kind kind, std::span<const std::string> items) {
        add(field, List, static_cast<char>(0xF0 | kind) + varint(items.size()));
        for (const std::string& item : items) bytes_ += item;
        return *this;
    }

    std::string bytes() const { return bytes_ + '\0'; }

private:
    Struct& add(int field, Kind kind, const std::string& value) {
        (bytes_ += static_cast<char>((field - std::exchange(last_, field)) << 4 | kind)) += value;
        return *this;
    }

    std::string bytes_;
    int last_ = 0;
};

}  // namespace fluxscope::thrift
