#include "data/units/units.h"

#include <udunits2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>
#include <mutex>

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '%'; }

// Spells typography in ASCII, and CO2 as a word, so that its 2 is not taken for a power.
std::string plainSpelling(std::string_view text) {
    static constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"µ", "u"},
        {"μ", "u"},
        {"⁻", "-"},
        {"−", "-"},
        {"¹", "1"},
        {"²", "2"},
        {"³", "3"},
        {"₂", "2"},
        {"·", " "},
        {"**", "^"},
        {"{", ""},
        {"}", ""},
        {"CO2", " dioxide "},
        {"co2", " dioxide "},
        {"-C", " C"},
        {"_C", " C"},
        {"_carbon", " carbon"},
        {"- dioxide", " dioxide"},
        {"_ dioxide", " dioxide"},
        {" per ", "/"},
        {" of ", " "},
    });
    std::string result(trimmed(text));
    for (const auto& [from, to] : spellings) {
        for (size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size()) {
            result.replace(at, from.size(), to);
        }
    }
    return result;
}

bool isMassOrAmount(std::string_view word) {
    for (const std::string_view unit : {"g", "mol", "mole", "moles", "gram", "grams"}) {
        if (word.ends_with(unit) &&
            isOneOf(word.substr(0, word.size() - unit.size()),
                    {"", "n", "u", "m", "k", "M", "G", "T", "P", "micro", "milli", "kilo"})) {
            return true;
        }
    }
    return isOneOf(word, {"t", "kt", "Mt", "Gt", "tonne", "tonnes"});
}

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) {}

    std::optional<ParsedUnits> parse() {
        if (!product(1, 0) || !rest_.empty() || units_.product.empty()) return std::nullopt;
        return units_;
    }

private:
    bool skip(char c) {
        const bool found = rest_.starts_with(c);
        if (found) rest_.remove_prefix(1);
        return found;
    }

    // A slash divides by the one factor or bracket that follows it.
    bool product(int sign, int depth) {
        while (true) {
            while (skip(' ') || skip('.') || skip('*')) {
            }
            if (rest_.empty() || rest_.starts_with(')')) return true;
            const int own = skip('/') ? -sign : sign;
            while (skip(' ')) {
            }
            if (!(skip('(') ? bracket(own, depth + 1) : factor(own))) return false;
        }
    }

    bool bracket(int sign, int depth) {
        if (depth > 8 || !product(sign, depth) || !skip(')')) return false;
        return power() == 1;
    }

    int power() {
        const std::string_view before = rest_;
        const bool bracketed = skip('^') && skip('(');
        skip('+');
        int value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc() || value < -99 || value > 99) {
            rest_ = before;
            return 1;
        }
        rest_.remove_prefix(end - rest_.data());
        if (bracketed) skip(')');
        return value;
    }

    bool factor(int sign) {
        if (!rest_.empty() && isDigit(rest_[0])) {
            double number = 0;
            const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
            rest_.remove_prefix(end - rest_.data());
            const bool isLeading = units_.product.empty() && sign > 0;
            int exponent = power();
            // A later number counts the unit after it: "8day-1" and "/8 days" are per eight days.
            while (!isLeading && exponent == 1 && (skip(' ') || skip('-'))) {
            }
            const std::string_view counted = isLeading || exponent != 1 ? "" : word();
            if (!counted.empty()) exponent = power();
            append(numberText(std::pow(number, sign * exponent)), 1);
            return error == std::errc() && (counted.empty() || symbol(counted, sign, exponent));
        }
        const std::string_view name = word();
        return !name.empty() && symbol(name, sign, power());
    }

    std::string_view word() {
        const std::string_view letters(rest_.begin(), std::ranges::find_if_not(rest_, isLetter));
        rest_.remove_prefix(letters.size());
        return letters;
    }

    bool symbol(std::string_view word, int sign, int exponent) {
        const std::string lower = lowerCase(word);
        if (word == "C" || lower == "carbon" || word == "dioxide") {
            // The C of "g CO2-C" has the last word. Anywhere but after a quantity, C has no safe reading.
            units_.substance = word == "dioxide" ? Substance::CarbonDioxide : Substance::Carbon;
            return afterQuantity_ && exponent == 1;
        }
        if (const size_t head = runTogetherAt(word, exponent)) {
            return symbol(word.substr(0, head), sign, 1) && symbol(word.substr(head), sign, exponent);
        }
        if (isOneOf(word, {"uM", "micromolar", "mM"}))
            return symbol("L", -sign, exponent) && symbol(word == "mM" ? "mmol" : "umol", sign, exponent);
        if (word == "cfs") return symbol("ft", sign, 3 * exponent) && symbol("s", -sign, exponent);
        afterQuantity_ = isMassOrAmount(word);
        if (isOneOf(lower, {"month", "months", "mon", "mo", "mth"})) {
            units_.monthPower += sign * exponent;
            append("(30.4375 day)", sign * exponent);
        } else if (isOneOf(lower, {"year", "years", "yr", "yrs", "annum"}) || isOneOf(word, {"y", "a"})) {
            units_.yearPower += sign * exponent;
            append("(365.25 day)", sign * exponent);
        } else {
            append(std::string(word), sign * exponent);
        }
        return true;
    }

    // Where a word such as ms-1, gC or gCm-2 is two symbols with no space between; 0 if it is one.
    static size_t runTogetherAt(std::string_view word, int exponent) {
        const std::string_view head = word.substr(0, word.size() - 1);
        const bool speed = word.ends_with('s') && exponent < 0 && isOneOf(head, {"m", "cm", "mm", "km"});
        const bool carbon = word.ends_with('C') && isMassOrAmount(head);
        const bool perArea = word.ends_with('m') && exponent < -1 && !head.empty() &&
                             (head == "C" || isMassOrAmount(head) || runTogetherAt(head, 1) != 0);
        return speed || carbon || perArea ? head.size() : 0;
    }

    void append(const std::string& factor, int exponent) {
        if (!units_.product.empty()) units_.product += '*';
        units_.product += "(" + factor + ")^" + std::to_string(exponent);
    }

    std::string_view rest_;
    ParsedUnits units_;
    bool afterQuantity_ = false;
};

// UDUNITS keeps its parser and its status in globals.
std::mutex udunitsMutex;

const ut_system* unitSystem() {
    static const std::unique_ptr<ut_system, decltype(&ut_free_system)> system = [] {
        ut_set_error_message_handler(ut_ignore);
        return decltype(system)(ut_read_xml(nullptr), ut_free_system);
    }();
    if (!system) {
        throw Error("the UDUNITS database cannot be read", "point UDUNITS2_XML_PATH at udunits2.xml");
    }
    return system.get();
}

}  // namespace

std::optional<ParsedUnits> parseUnits(std::string_view text) {
    if (text.size() > 200) return std::nullopt;
    return Parser(plainSpelling(text)).parse();
}

std::optional<double> conversionFactor(std::string_view from, std::string_view to) {
    const auto source = parseUnits(from);
    const auto target = parseUnits(to);
    if (!source || !target) return std::nullopt;

    const std::scoped_lock lock(udunitsMutex);
    using Unit = std::unique_ptr<ut_unit, decltype(&ut_free)>;
    const Unit a(ut_parse(unitSystem(), source->product.c_str(), UT_ASCII), ut_free);
    const Unit b(ut_parse(unitSystem(), target->product.c_str(), UT_ASCII), ut_free);
    if (!a || !b) return std::nullopt;
    const std::unique_ptr<cv_converter, decltype(&cv_free)> converter(ut_get_converter(a.get(), b.get()),
                                                                      cv_free);
    // UDUNITS also converts between reciprocals, which this test refuses along with shifted scales.
    if (!converter || cv_convert_double(converter.get(), 0) != 0) return std::nullopt;
    return cv_convert_double(converter.get(), 1);
}

}  // namespace fluxscope
