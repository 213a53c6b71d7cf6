// Small operations on text, the same in every locale.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fluxscope {

std::string lowerCase(std::string_view text);
std::string_view trimmed(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

// The pieces between any of the separators, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators = " \t\n");
std::string join(std::span<const std::string> pieces, std::string_view separator = ", ");

// Nothing unless the whole text is one number.
std::optional<double> parseNumber(std::string_view text);

// Numbers with one separator between each two; empty if the text is anything else.
std::vector<double> parseNumbers(std::string_view text, char separator = ',');

// The shortest text that reads back as the same number.
std::string numberText(double value);
std::string numberText(double value, int significantDigits);

std::string enclosed(const std::string& text, char quote, std::string_view escapedQuote);

// Quoted, if need be, so that a shell takes it as one word of plain text.
std::string shellWord(const std::string& text);

// "1 step", "2 steps".
std::string counted(size_t count, std::string_view noun);

}  // namespace fluxscope
