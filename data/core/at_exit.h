// Does something when its scope is left, in whatever way.
#pragma once

#include <utility>

namespace fluxscope {

template <class Action>
class AtExit {
public:
    explicit AtExit(Action action) : action_(std::move(action)) {}
    AtExit(const AtExit&) = delete;
    AtExit& operator=(const AtExit&) = delete;
    ~AtExit() { action_(); }  // NOLINT(bugprone-exception-escape): there is no way on if tidying up fails

private:
    Action action_;
};

}  // namespace fluxscope
