#include "data/netcdf/classic_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

// Sizes are doubles: exact for any real file, and a damaged header cannot overflow them.
double padded(double bytes) { return 4 * std::ceil(bytes / 4); }

// Walks a header in the order of the NetCDF classic format specification.
class HeaderWalk {
public:
    HeaderWalk(const ByteSource& file, int version) : file_(file), version_(version) {}

    double requiredBytes(ClassicLayout& layout) {
        const uint64_t records = count();
        const bool streaming = records == (version_ == 5 ? UINT64_MAX : UINT32_MAX);
        std::vector<double> lengths;
        for (uint64_t left = listLength(); left > 0; --left) {
            skip(count());
            lengths.push_back(count());
        }
        skipAttributes();

        double end = 0;
        double firstRecordEnd = 0;
        std::vector<double> recordParts;
        for (uint64_t left = listLength(); left > 0; --left) {
            const Extent variable = readVariable(lengths);
            double& itsEnd = variable.perRecord ? firstRecordEnd : end;
            itsEnd = std::max(itsEnd, variable.begin + variable.bytes);
            layout.arrays.push_back(
                {static_cast<uint64_t>(std::min(variable.begin, 0x1p62)), variable.perRecord});
            if (variable.perRecord) recordParts.push_back(variable.bytes);
        }
        double recordBytes = 0;
        for (const double part : recordParts) recordBytes += recordParts.size() == 1 ? part : padded(part);
        layout.headerBytes = at_;
        layout.recordBytes = std::min(recordBytes, 0x1p62);
        if (records == 0 || streaming) return end;
        return std::max(end, firstRecordEnd + (records - 1) * recordBytes);
    }

private:
    struct Extent {
        double begin = 0;
        double bytes = 1;
        bool perRecord = false;
    };

    [[noreturn]] void fail() const {
        throw Error(file_.name() + " is truncated or damaged within its header", "copy or download it again");
    }

    uint64_t number(size_t bytes) {
        if (at_ + bytes > file_.size()) fail();
        if (at_ + bytes > windowStart_ + window_.size()) {
            windowStart_ = at_;
            window_.resize(std::min<uint64_t>(1 << 16, file_.size() - at_));
            file_.read(at_, window_);
        }
        uint64_t value = 0;
        for (; bytes > 0; --bytes)
            value = value << 8 | std::to_integer<uint64_t>(window_[at_++ - windowStart_]);
        return value;
    }

    uint64_t count() { return number(version_ == 5 ? 8 : 4); }

    uint64_t listLength() {
        number(4);  // the tag
        const uint64_t length = count();
        if (length > 1'000'000) fail();
        return length;
    }

    void skip(double bytes) {
        if (bytes > file_.size()) fail();
        at_ += static_cast<uint64_t>(padded(bytes));
    }

    double typeBytes() {
        static constexpr std::array sizes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
        const uint64_t type = number(4);
        if (type < 1 || type > sizes.size()) fail();
        return sizes[type - 1];
    }

    void skipAttributes() {
        for (uint64_t left = listLength(); left > 0; --left) {
            skip(count());
            const double each = typeBytes();
            skip(each * count());
        }
    }

    Extent readVariable(const std::vector<double>& lengths) {
        Extent extent;
        skip(count());
        for (uint64_t left = count(); left > 0; --left) {
            const uint64_t dimension = count();
            if (dimension >= lengths.size()) fail();
            extent.perRecord |= lengths[dimension] == 0;
            extent.bytes *= std::max(lengths[dimension], 1.0);
        }
        skipAttributes();
        extent.bytes *= typeBytes();
        count();  // the size again, which saturates at 4 GiB
        extent.begin = number(version_ == 1 ? 4 : 8);
        return extent;
    }

    const ByteSource& file_;
    int version_;
    uint64_t at_ = 4;
    uint64_t windowStart_ = 0;
    std::vector<std::byte> window_;
};

}  // namespace

ClassicLayout readClassicLayout(const ByteSource& file) {
    std::array<char, 4> magic{};
    if (file.size() < magic.size()) return {};
    file.read(0, std::as_writable_bytes(std::span(magic)));
    if (std::string_view(magic.data(), 3) != "CDF") return {};
    ClassicLayout layout;
    const double required = HeaderWalk(file, magic[3]).requiredBytes(layout);
    if (required > file.size()) {
        throw Error(file.name() + " is truncated: it has " + std::to_string(file.size()) + " of its " +
                        numberText(required) + " bytes",
                    "copy or download it again");
    }
    return layout;
}

void readClassicSlab(const ByteSource& file, const ClassicLayout& layout, const Variable& variable,
                     const Slab& slab, std::span<std::byte> samples) {
    const auto [begin, perRecord] = layout.arrays.at(variable.id);
    const size_t width = sampleBytes(variable.type);
    const size_t rowBytes =
        slab.count.empty() || (perRecord && slab.count.size() == 1) ? width : slab.count.back() * width;
    std::vector<RangeRead> reads;
    for (size_t done = 0; done < samples.size(); done += rowBytes) {
        uint64_t offset = begin;
        for (size_t d = slab.count.size(), rest = done / width, stride = width; d-- > 0;
             rest /= slab.count[d], stride *= variable.dimensions[d].length)
            offset +=
                (slab.start[d] + rest % slab.count[d]) * (d == 0 && perRecord ? layout.recordBytes : stride);
        if (reads.empty() || reads.back().offset + reads.back().bytes.size() != offset)
            reads.push_back({offset, samples.subspan(done, 0)});
        reads.back().bytes = {reads.back().bytes.data(), reads.back().bytes.size() + rowBytes};
    }
    file.readMany(reads);
    for (size_t at = 0; at < samples.size(); at += width)
        std::ranges::reverse(samples.subspan(at, width));  // from big-endian
}

}  // namespace fluxscope
