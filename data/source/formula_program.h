// A formula, read by muParser, that is evaluated for many cells at a time.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace fluxscope {

class FormulaProgram {
public:
    // Throws if the text is not a formula.
    explicit FormulaProgram(const std::string& text);
    ~FormulaProgram();

    // Of its variables, in the order in which they first appear.
    const std::vector<std::string>& names() const { return names_; }

    // `inputs` has an array for each name. A result is missing where it is not finite, and where any input is
    // missing, unless the formula asks about that with missing(). Safe to call from many threads.
    void evaluate(std::span<const float* const> inputs, std::span<float> values) const;

private:
    struct Code;

    std::vector<std::string> names_;
    bool seesMissing_ = false;
    std::unique_ptr<Code> code_;
};

}  // namespace fluxscope
