// An SSH host, with the one connection that all its sources share.
//
// Only the first login may prompt. After a loss it is tried again without prompts, and if that is not enough,
// all requests fail at once until allowLogins().
#pragma once

#include <memory>
#include <mutex>

#include "data/ssh/connection.h"

namespace fluxscope {

class Host {
public:
    static std::shared_ptr<Host> of(const Address& address);
    explicit Host(SshTarget target) : target_(std::move(target)) {}

    const SshTarget& target() const { return target_; }

    // Calls `work` with a live connection, and again with a new one for as long as it is lost.
    void use(const std::function<void(const std::shared_ptr<Connection>&)>& work);

    void allowLogin();
    void hangUp();

private:
    std::shared_ptr<Connection> connection();

    SshTarget target_;
    std::mutex mutex_;
    std::shared_ptr<Connection> connection_;
    std::chrono::steady_clock::time_point mayPromptUntil_ = std::chrono::steady_clock::time_point::max();
};

// For when the user asks to connect: each host that has no connection may prompt once more, if it is used
// now.
void allowLogins();
// The same for the hosts of these paths only.
void allowLoginsFor(std::span<const std::string> paths);

// Ends every connection. The next request makes a new one, from the profile as it is then.
void hangUpAll();

}  // namespace fluxscope
