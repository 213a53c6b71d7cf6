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

// What would let a failed read of a remote source succeed.
enum class Recovery {
    None,
    Retry,      // it may pass by itself
    Reconnect,  // the user must log in again, or renew credentials
    Reopen,     // the source has changed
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
    Recovery recovery = Recovery::None;
};

// Carries the Error of a remote read. Readers answer an Error by skipping a variable, a mask or a group,
// which a failing network must never bring about, so this is not one.
struct LinkFailure : std::runtime_error {
    LinkFailure(Error why, Recovery recovery) : std::runtime_error(why.what()), error(std::move(why)) {
        error.recovery = recovery;
    }
    Error error;
    bool isDenial = false;  // some servers also deny what is not there
};

}  // namespace fluxscope
