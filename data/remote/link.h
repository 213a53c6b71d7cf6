// What all ways to a host share: trying again, and telling the user what is happening meanwhile.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>

#include "data/core/error.h"

namespace fluxscope {

using Seconds = std::chrono::duration<double>;

// Requests beyond this wait their turn.
inline constexpr int mostRequestsInFlight = 32;

// How long a failing host is borne with.
struct Patience {
    Seconds firstPause{0.25};  // each is twice the last
    int attempts = 8;
    Seconds silence{15};  // after which a request has stalled; the user is told after a third of it
    Seconds rest{3};      // after all attempts have failed, before the window starts again
};

// The defaults, with their times multiplied by FLUXSCOPE_PATIENCE.
Patience patience();

// A failure that another attempt may not meet.
struct Setback {
    std::string cause;          // a clause about the host, such as "answered 503"
    Seconds leastPause{};       // as the host has asked
    bool wasUnreached = false;  // if it has never been reached, its name is likely to be wrong
};

// Calls `attempt` until it throws no Setback, and at last throws a LinkFailure. It heeds the errand's token.
void persevere(const std::string& host, const std::function<void()>& attempt);

// The trouble with each host, as a sentence. An empty one means that it is over.
void postLinkNotice(const std::string& host, const std::string& sentence);

// Hears, from any thread, all notices whenever they change. There is one at a time.
class LinkListener {
public:
    using Notices = std::map<std::string, std::string>;
    explicit LinkListener(std::function<void(const Notices&)> hear);
    LinkListener(const LinkListener&) = delete;
    LinkListener& operator=(const LinkListener&) = delete;
    ~LinkListener();
};

// Calls `read`, and if that throws an Error, again past every cache: the damage may have happened on the way.
// If it lasts, it is a LinkFailure, so that no reader passes it over.
void withSecondLook(const std::function<void()>& read);

}  // namespace fluxscope
