#include "data/ssh/wire.h"

#include <libdeflate.h>

#include <array>
#include <cstring>

#include "data/chunks/byte_source.h"
#include "data/chunks/codecs.h"
#include "data/core/version.h"
#include "data/dataset/samples.h"

namespace fluxscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Question, variable, attribute, choices)

namespace {

// Raise it with any change to what is sent.
constexpr int protocol = 3;

// Little-endian: the length, its complement, and the CRC-32 of the content. Stray text cannot pass for a
// length.
using FrameHeader = std::array<uint32_t, 3>;

[[noreturn]] void throwGarbled() { throw Error("what came from the other side is garbled"); }

}  // namespace

std::string wireVersion() { return programVersion() + " (protocol " + std::to_string(protocol) + ")"; }

std::string frameOf(const Message& message) {
    std::string frame(sizeof(FrameHeader), 0);
    Message::to_msgpack(message, frame);
    const size_t length = frame.size() - sizeof(FrameHeader);
    if (length > UINT32_MAX) throw Error("the result is over 4 GB", "ask for less of it");
    const FrameHeader header = {static_cast<uint32_t>(length), ~static_cast<uint32_t>(length),
                                libdeflate_crc32(0, &frame[sizeof(FrameHeader)], length)};
    std::memcpy(frame.data(), header.data(), sizeof header);
    return frame;
}

std::optional<Message> readFrame(const std::function<bool(std::span<std::byte>)>& read) {
    FrameHeader header{};
    if (!read(std::as_writable_bytes(std::span(header)))) return {};
    if (header[0] != ~header[1]) throwGarbled();
    std::string content(header[0], 0);
    if (!read(std::as_writable_bytes(std::span(content)))) return {};
    if (libdeflate_crc32(0, content.data(), content.size()) != header[2]) throwGarbled();
    Message message = Message::from_msgpack(content, true, false);
    if (!message.is_object()) throwGarbled();
    return message;
}

std::optional<Message> messageIn(std::string_view frame) try {
    return readFrame([&](std::span<std::byte> bytes) {
        const size_t count = frame.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
        frame.remove_prefix(count);
        return count == bytes.size();
    });
} catch (const Error&) {
    return {};
}

Message toMessage(const Error& error) { return {error.cause, error.remedy, error.questions}; }

Error errorFrom(const Message& message) { return Error(message.at(0), message.at(1), message.at(2)); }

Message packSamples(std::span<const std::byte> samples, size_t sampleBytes) {
    return binaryOf(shuffleAndCompress(Compression::Zstd, samples, sampleBytes));
}

void unpackSamples(std::span<const std::byte> packed, size_t sampleBytes, std::span<std::byte> samples) {
    Bytes shuffled(samples.size());
    if (!decompress(Compression::Zstd, packed, shuffled)) throwGarbled();
    unshuffle(shuffled.data(), samples.size() / sampleBytes, sampleBytes, samples);
}

}  // namespace fluxscope
