// What passes between Fluxscope and `fluxscope serve` on an SSH host.
//
// The far side first writes a line of greeting, which tells its output from a login's chatter. Then each side
// writes frames: a length, a checksum, and a MessagePack map. A request has an "id" and an "ask". Any number
// of frames with that id and a "progress" may answer it, and last one with a "result" or an "error". A frame
// without an id only shows that the far side is at work.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>

#include "data/core/error.h"

namespace fluxscope {

using Message = nlohmann::json;

inline constexpr std::string_view greetingStart = "fluxscope-serve ";

// The rest of the line. Both sides must have the same.
std::string wireVersion();

std::string frameOf(const Message& message);

// `read` fills the bytes, or returns false at the end. Nothing then; throws an Error if the frame is damaged.
std::optional<Message> readFrame(const std::function<bool(std::span<std::byte>)>& read);

// Nothing unless it is whole.
std::optional<Message> messageIn(std::string_view frame);

Message toMessage(const Error& error);
Error errorFrom(const Message& message);

// Arrays of numbers, shuffled and compressed without loss.
Message packSamples(std::span<const std::byte> samples, size_t sampleBytes);
// Throws unless they fill `samples` exactly.
void unpackSamples(std::span<const std::byte> packed, size_t sampleBytes, std::span<std::byte> samples);

inline Message binaryOf(std::span<const std::byte> bytes) {
    const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
    return Message::binary(std::vector(first, first + bytes.size()));
}

inline std::span<const std::byte> bytesIn(const Message& binary) {
    return std::as_bytes(std::span(binary.get_binary()));
}

}  // namespace fluxscope
