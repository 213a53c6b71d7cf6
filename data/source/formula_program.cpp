// muParser's own evaluation takes one cell at a time. Here each of its steps is done for a row of cells,
// which is several times faster.
#include "data/source/formula_program.h"

#include <muParser.h>

#include <algorithm>
#include <numbers>
#include <regex>

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

constexpr size_t rowLength = 256;
using Row = std::array<double, rowLength>;

void combine(mu::ECmdCode command, Row& a, const Row& b) {
    const auto each = [&](auto operation) {
        std::ranges::transform(a, b, a.begin(),
                               [=](double x, double y) -> double { return operation(x, y); });
    };
    switch (command) {
        case mu::cmLE:
            return each(std::less_equal());
        case mu::cmGE:
            return each(std::greater_equal());
        case mu::cmNEQ:
            return each(std::not_equal_to());
        case mu::cmEQ:
            return each(std::equal_to());
        case mu::cmLT:
            return each(std::less());
        case mu::cmGT:
            return each(std::greater());
        case mu::cmADD:
            return each(std::plus());
        case mu::cmSUB:
            return each(std::minus());
        case mu::cmMUL:
            return each(std::multiplies());
        case mu::cmDIV:
            return each(std::divides());
        case mu::cmPOW:
            return each([](double x, double y) { return std::pow(x, y); });
        case mu::cmLAND:
            return each(std::logical_and());
        case mu::cmLOR:
            return each(std::logical_or());
        default:
            throw Error("the formula has a step that is not known",
                        "use the operators and functions of the manual");
    }
}

// The result takes the place of the first argument.
void call(const mu::SToken& token, Row* arguments) {
    const mu::generic_callable_type function = token.Fun.cb;
    std::vector<double> several(token.Fun.argc < 0 ? -token.Fun.argc : 0);
    for (size_t n = 0; n < rowLength; ++n) {
        for (size_t k = 0; k < several.size(); ++k) several[k] = arguments[k][n];
        arguments[0][n] = token.Fun.argc == 1 ? function.call_fun<1>(arguments[0][n])
                          : token.Fun.argc == 2
                              ? function.call_fun<2>(arguments[0][n], arguments[1][n])
                              : function.call_multfun(several.data(), static_cast<int>(several.size()));
    }
}

}  // namespace

struct FormulaProgram::Code {
    mu::Parser parser;
    std::vector<double> variables;  // only their addresses are used
    std::span<const mu::SToken> steps;

    // Leaves the result at the bottom of the stack.
    void run(std::span<const Row> inputs, std::span<Row> stack) const {
        Row* top = stack.data();
        for (const mu::SToken& token : steps) {
            const auto push = [&](auto of) {
                std::ranges::transform(inputs[token.Val.ptr - variables.data()], (top++)->begin(), of);
            };
            switch (token.Cmd) {
                case mu::cmVAL:
                    (top++)->fill(token.Val.data2);
                    break;
                case mu::cmVAR:
                    push(std::identity());
                    break;
                case mu::cmVARPOW2:
                    push([](double x) { return x * x; });
                    break;
                case mu::cmVARPOW3:
                    push([](double x) { return x * x * x; });
                    break;
                case mu::cmVARPOW4:
                    push([](double x) { return x * x * x * x; });
                    break;
                case mu::cmVARMUL:
                    push([factor = token.Val.data, term = token.Val.data2](double x) {
                        return x * factor + term;
                    });
                    break;
                case mu::cmFUNC:
                    top -= std::abs(token.Fun.argc);
                    call(token, top++);
                    break;
                // Both branches are computed, and one is then chosen.
                case mu::cmIF:
                case mu::cmELSE:
                case mu::cmEND:
                    break;
                case mu::cmENDIF:
                    top -= 2;
                    for (size_t n = 0; n < rowLength; ++n)
                        top[-1][n] = top[-1][n] != 0 ? top[0][n] : top[1][n];
                    break;
                default:
                    --top;
                    combine(token.Cmd, top[-1], *top);
            }
        }
    }
};

FormulaProgram::FormulaProgram(const std::string& text) : code_(std::make_unique<Code>()) {
    if (text.size() > 4000)
        throw Error("the formula is longer than 4000 characters", "split it into several");
    static const std::regex token(
        R"re("([^"]*)"|'([^']*)'|[0-9.]+(?:[eE][-+]?\d+)?|([A-Za-z_]\w*)(\s*\()?|[<>!=]=|\*\*|[\s\S])re");
    std::string plain;  // with a name of its own for each quoted one
    std::vector<std::string> symbols;
    for (std::sregex_iterator each(text.begin(), text.end(), token), end; each != end; ++each) {
        const std::smatch& match = *each;
        if (match.str() == "=") throw Error("the formula '" + text + "' has a lone =", "compare with ==");
        seesMissing_ |= match[3] == "missing" && match[4].matched;
        if (!match[1].matched && !match[2].matched &&
            (!match[3].matched || match[4].matched || isOneOf(match.str(), {"pi", "nan"}))) {
            plain += match.str() == "**" ? "^" : match[4].matched ? match.str(3) + "(" : match.str();
            continue;
        }
        const std::string name = match.str(1) + match.str(2) + match.str(3);
        const size_t index = std::ranges::find(names_, name) - names_.begin();
        if (index == names_.size()) {
            names_.push_back(name);
            symbols.push_back(match[3].matched && !code_->parser.GetFunDef().contains(name)
                                  ? name
                                  : "_" + std::to_string(index));
        }
        plain += symbols[index];
    }
    try {
        mu::Parser& parser = code_->parser;
        code_->variables.resize(symbols.size());
        for (size_t k = 0; k < symbols.size(); ++k) parser.DefineVar(symbols[k], &code_->variables[k]);
        parser.DefineConst("pi", std::numbers::pi);
        parser.DefineConst("nan", NAN);
        parser.DefineFun("missing", +[](double value) { return std::isnan(value) ? 1.0 : 0.0; });
        parser.DefineFun("floor", +[](double value) { return std::floor(value); });
        parser.DefineFun("ceil", +[](double value) { return std::ceil(value); });
        parser.SetExpr(plain);
        parser.Eval();
        if (parser.GetNumResults() != 1) throw mu::ParserError("a comma stands outside any function");
        code_->steps = {parser.GetByteCode().GetBase(), parser.GetByteCode().GetSize()};
        if (std::ranges::any_of(code_->steps, [](const mu::SToken& step) {
                return step.Cmd == mu::cmFUNC && step.Fun.argc == 0;
            }))
            throw mu::ParserError("random numbers would differ from one read to the next");
    } catch (const mu::ParserError& error) {
        throw Error("the formula '" + text + "' cannot be read: " +
                        error.GetMsg().substr(0, error.GetMsg().find_last_not_of('.') + 1),
                    "see the manual's page on the calculator");
    }
}

FormulaProgram::~FormulaProgram() = default;

void FormulaProgram::evaluate(std::span<const float* const> inputs, std::span<float> values) const {
    std::vector<Row> rows(inputs.size());
    std::vector<Row> stack(code_->steps.size());
    Row lacks;  // NaN where an input is, and else 0
    for (size_t first = 0; first < values.size(); first += rowLength) {
        const size_t count = std::min(rowLength, values.size() - first);
        lacks.fill(0);
        for (size_t k = 0; k < inputs.size(); ++k) {
            std::copy_n(inputs[k] + first, count, rows[k].begin());
            for (size_t n = 0; n < rowLength && !seesMissing_; ++n) lacks[n] += 0 * rows[k][n];
        }
        if (std::ranges::count(lacks, 0.0) > 0) code_->run(rows, stack);
        for (size_t n = 0; n < count; ++n) {
            const auto value = static_cast<float>(stack[0][n] + lacks[n]);
            values[first + n] = std::abs(value) < INFINITY ? value : NAN;
        }
    }
}

}  // namespace fluxscope
