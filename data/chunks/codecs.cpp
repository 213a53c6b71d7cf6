#include "data/chunks/codecs.h"

#include <blosc.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "data/dataset/samples.h"

namespace fluxscope {
namespace {

// Castagnoli's polynomial, reflected, as in RFC 3720. Neither zstd nor libdeflate offers it.
constexpr std::array<uint32_t, 256> crc32cTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; ++bit) table[byte] = (table[byte] >> 1) ^ (table[byte] & 1) * 0x82F63B78;
    }
    return table;
}();

bool fromZstd(std::span<const std::byte> stored, std::span<std::byte> decoded) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                    ZSTD_freeDCtx);
    return ZSTD_decompressDCtx(context.get(), decoded.data(), decoded.size(), stored.data(), stored.size()) ==
           decoded.size();
}

bool fromDeflate(bool gzip, std::span<const std::byte> stored, std::span<std::byte> decoded) {
    thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
        inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    const auto inflate = gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress;
    return inflate(inflater.get(), stored.data(), stored.size(), decoded.data(), decoded.size(), nullptr) ==
           LIBDEFLATE_SUCCESS;
}

// Blosc trusts the lengths in its header, so they are checked first.
bool fromBlosc(std::span<const std::byte> stored, std::span<std::byte> decoded) {
    size_t bytes = 0;
    return blosc_cbuffer_validate(stored.data(), stored.size(), &bytes) == 0 && bytes == decoded.size() &&
           blosc_decompress_ctx(stored.data(), decoded.data(), decoded.size(), 1) == bytes;
}

std::vector<std::byte> toZstd(std::span<const std::byte> bytes) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                    ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::vector<std::byte> stored(ZSTD_compressBound(bytes.size()));
    const size_t size =
        ZSTD_compress2(context.get(), stored.data(), stored.size(), bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0)
        throw std::bad_alloc();  // with room for the worst case, nothing else can fail
    stored.resize(size);
    return stored;
}

// ISA-L compresses several times faster than libdeflate, which is the faster to decompress.
std::vector<std::byte> toDeflate(std::span<const std::byte> bytes) {
    thread_local std::vector<uint8_t> workspace(ISAL_DEF_LVL1_DEFAULT);
    std::vector<std::byte> stored(libdeflate_zlib_compress_bound(nullptr, bytes.size()));
    const auto stream = std::make_unique_for_overwrite<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->level = 1;
    stream->level_buf = workspace.data();
    stream->level_buf_size = workspace.size();
    stream->gzip_flag = IGZIP_ZLIB;
    stream->end_of_stream = 1;
    stream->next_in = reinterpret_cast<uint8_t*>(const_cast<std::byte*>(bytes.data()));
    stream->avail_in = bytes.size();
    stream->next_out = reinterpret_cast<uint8_t*>(stored.data());
    stream->avail_out = stored.size();
    if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::bad_alloc();
    stored.resize(stream->total_out);
    return stored;
}

}  // namespace

bool decompress(Compression compression, std::span<const std::byte> stored, std::span<std::byte> decoded) {
    switch (compression) {
        case Compression::Zstd:
            return fromZstd(stored, decoded);
        case Compression::Deflate:
        case Compression::Gzip:
            return fromDeflate(compression == Compression::Gzip, stored, decoded);
        case Compression::Blosc:
            return fromBlosc(stored, decoded);
        case Compression::None:
            break;
    }
    if (stored.size() != decoded.size()) return false;
    std::ranges::copy(stored, decoded.begin());
    return true;
}

std::optional<std::span<const std::byte>> withoutCrc32c(std::span<const std::byte> stored) {
    if (stored.size() < 4) return std::nullopt;
    // Run over a message and its own checksum, a CRC leaves a fixed residue.
    uint32_t crc = ~0U;
    for (const std::byte byte : stored) crc = (crc >> 8) ^ crc32cTable[(crc ^ uint32_t(byte)) & 0xFF];
    return crc == 0xB798B438 ? std::optional(stored.first(stored.size() - 4)) : std::nullopt;
}

std::vector<std::byte> shuffleAndCompress(Compression compression, std::span<const std::byte> samples,
                                          size_t sampleBytes) {
    const auto block = std::make_unique_for_overwrite<std::byte[]>(samples.size());
    const std::span planes(block.get(), samples.size());
    shuffle(samples, sampleBytes, planes.data());
    return compression == Compression::Zstd ? toZstd(planes) : toDeflate(planes);
}

}  // namespace fluxscope
