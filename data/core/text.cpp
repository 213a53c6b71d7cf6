#include "data/core/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace fluxscope {

std::string lowerCase(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    }
    return result;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks(" \t\r\n\0", 5);
    const size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> pieces;
    for (size_t at = text.find_first_not_of(separators); at < text.size();) {
        const size_t end = text.find_first_of(separators, at);
        pieces.emplace_back(text.substr(at, end - at));
        at = text.find_first_not_of(separators, end);
    }
    return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
    std::string result;
    for (const std::string& piece : pieces) {
        if (&piece != pieces.data()) result += separator;
        result += piece;
    }
    return result;
}

std::optional<double> parseNumber(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::vector<double> parseNumbers(std::string_view text, char separator) {
    std::vector<double> numbers;
    for (size_t at = 0; at <= text.size();) {
        const size_t end = std::min(text.find(separator, at), text.size());
        const auto number = parseNumber(text.substr(at, end - at));
        if (!number) return {};
        numbers.push_back(*number);
        at = end + 1;
    }
    return numbers;
}

std::string numberText(double value) {
    std::array<char, 64> text{};
    // Left to itself, to_chars writes 100000 as 1e+05.
    const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e15);
    const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
    return {text.data(), std::to_chars(text.begin(), text.end(), value == 0 ? 0 : value, format).ptr};
}

std::string numberText(double value, int significantDigits) {
    std::array<char, 64> text{};
    const auto format = std::chars_format::general;
    return {text.data(), std::to_chars(text.begin(), text.end(), value, format, significantDigits).ptr};
}

std::string enclosed(const std::string& text, char quote, std::string_view escapedQuote) {
    std::string result(1, quote);
    for (const char& c : text) result += c == quote ? escapedQuote : std::string_view(&c, 1);
    return result + quote;
}

std::string shellWord(const std::string& text) {
    const bool plain = !text.empty() && std::ranges::all_of(text, [](char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
               contains("_-+=.,:/@", {&c, 1});
    });
    return plain ? text : enclosed(text, '\'', "'\\''");
}

std::string counted(size_t count, std::string_view noun) {
    return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace fluxscope
