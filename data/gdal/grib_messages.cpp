#include "data/gdal/grib_messages.h"

#include <algorithm>
#include <optional>

#include "data/core/error.h"
#include "data/dataset/limits.h"

namespace fluxscope {
namespace {

constexpr Limit fieldLimit{"GRIB fields", 1 << 20};

// Octets and sections are those of the WMO's Manual on Codes, FM 92.
class Scanner {
public:
    explicit Scanner(const ByteSource& file) : file_(file) {}

    std::vector<GribField> fields() {
        for (auto at = nextMessage(0); at;) {
            const bool first = number(*at + 7, 1) == 1;
            GribField field{.offset = *at, .size = first ? number(*at + 4, 3) : number(*at + 8, 8)};
            if (field.size < 20 || field.size > file_.size() - *at || text(*at + field.size - 4, 4) != "7777")
                fail();
            if (first) {
                addEdition1(field);
            } else {
                addEdition2(field);
            }
            fieldLimit.check(fields_.size(), file_.name());
            at = nextMessage(*at + field.size);
        }
        if (fields_.empty()) fail();
        return std::move(fields_);
    }

private:
    [[noreturn]] void fail() const {
        throw Error(file_.name() + " is truncated or damaged: a GRIB message is not whole",
                    "copy or download it again");
    }

    [[noreturn]] void refuseReducedGrid() const {
        throw Error(file_.name() + " is on a reduced grid, whose rows differ in length",
                    "make it regular, as with `cdo setgridtype,regular`");
    }

    std::string text(uint64_t at, uint64_t size) const {
        if (at + size > file_.size()) fail();
        std::string bytes(size, 0);
        file_.read(at, std::as_writable_bytes(std::span(bytes)));
        return bytes;
    }

    uint64_t number(uint64_t at, size_t size) const {
        uint64_t value = 0;
        for (const unsigned char byte : text(at, size)) value = value << 8 | byte;
        return value;
    }

    // Bulletin headers and padding may stand between messages. The end of one, whose start is damaged, may
    // not.
    std::optional<uint64_t> nextMessage(uint64_t at) const {
        constexpr uint64_t window = 4096;
        constexpr uint64_t longestBulletinHeader = 128;
        for (const uint64_t start = at; at + 4 <= file_.size(); at += window - 3) {
            const std::string some = text(at, std::min(window, file_.size() - at));
            const size_t found = some.find("GRIB");
            if (const size_t end = some.rfind("7777", found);
                end != std::string::npos && at + end > start + longestBulletinHeader)
                fail();
            if (found != std::string::npos) return at + found;
        }
        return std::nullopt;
    }

    void addEdition1(GribField field) {
        const uint64_t product = field.offset + 8;
        const uint64_t grid = product + number(product, 3);
        const bool described = (number(product + 7, 1) & 0x80) != 0;
        // Past its first 32 octets, the section may list vertical coordinates.
        field.grid = std::hash<std::string>()(described ? text(grid + 5, 27) : text(product + 6, 1));
        if (described && number(grid + 6, 2) == 0xFFFF) refuseReducedGrid();
        field.gaussian = described && number(grid + 5, 1) == 4;
        fields_.push_back(field);
    }

    void addEdition2(GribField field) {
        const uint64_t end = field.offset + field.size - 4;
        for (uint64_t at = field.offset + 16; at < end;) {
            const uint64_t head = number(at, 5);
            const uint64_t size = head >> 8;
            if (size < 5 || size > end - at) fail();
            if (head % 256 == 3) {
                field.grid = std::hash<std::string>()(text(at, std::min<uint64_t>(size, 4096)));
                if (number(at + 10, 1) != 0) refuseReducedGrid();
                field.gaussian = number(at + 12, 2) == 40;
            } else if (head % 256 == 6) {
                field.hasBitmap = number(at + 5, 1) != 255;
            } else if (head % 256 == 7) {
                fields_.push_back(field);
                ++field.band;
            }
            at += size;
        }
    }

    const ByteSource& file_;
    std::vector<GribField> fields_;
};

}  // namespace

std::vector<GribField> listGribFields(const ByteSource& file) { return Scanner(file).fields(); }

}  // namespace fluxscope
