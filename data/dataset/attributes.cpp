#include "data/dataset/attributes.h"

#include "data/core/text.h"

namespace fluxscope {

Attribute textAttribute(std::string_view text) {
    Attribute result{.text = std::string(trimmed(text))};
    result.numbers = parseNumbers(result.text);
    return result;
}

Attribute numberAttribute(std::vector<double> numbers, SampleType type) {
    Attribute result{.numbers = std::move(numbers), .type = type};
    for (const double number : result.numbers) {
        if (!result.text.empty()) result.text += ", ";
        result.text += type == SampleType::Float32 ? numberText(number, 7) : numberText(number);
    }
    return result;
}

}  // namespace fluxscope
