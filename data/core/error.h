// The one error type: what went wrong, and what the user can do about it.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace fluxscope {

// Metadata that a result depends on and that the file does not give. The window turns it into a form.
struct Question {
    std::string variable;
    std::string attribute;             // as in --set VARIABLE.ATTRIBUTE=VALUE
    std::vector<std::string> choices;  // suggestions; may be empty
};

class Error : public std::runtime_error {
public:
    // Both parts are clauses with no full stop: what() joins them into one line.
    explicit Error(const std::string& what, std::string how = {}, std::vector<Question> asks = {})
        : std::runtime_error(how.empty() ? what : what + "; " + how),
          cause(what),
          remedy(std::move(how)),
          questions(std::move(asks)) {}

    // The same, with words before its cause.
    Error after(const std::string& opening) const { return Error(opening + cause, remedy, questions); }

    std::string cause;
    std::string remedy;
    std::vector<Question> questions;
};

}  // namespace fluxscope
