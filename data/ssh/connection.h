// One ssh process, over which any number of threads ask the far side at once.
#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

#include "data/ssh/login.h"
#include "data/ssh/wire.h"

namespace fluxscope {

class Connection {
public:
    // Does not wait for the login. It stays until ssh has ended.
    static std::shared_ptr<Connection> start(const SshTarget& target, const Profile& profile, bool mayPrompt);
    Connection(SshTarget target, Profile profile, bool mayPrompt);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    // Throws the far side's Error, Cancelled if the errand is, a Setback if the connection is lost or stalls,
    // and a LinkFailure if it takes the user to make another.
    Message ask(Message request, const std::function<void(double)>& report = {});

    // For what needs no answer. It never throws or waits.
    void tell(const Message& message);

    bool hasEnded() const;
    bool isLoggedIn() const;
    // Set once it has ended for a reason that trying again does not mend.
    std::optional<Error> fault() const;

    // The far side ends when its input does.
    void hangUp();

private:
    using Clock = std::chrono::steady_clock;
    struct Pending {
        std::optional<Message> reply;
        std::optional<double> progress;
    };

    void listen();
    bool awaitGreeting();
    bool receive(std::span<std::byte> bytes);
    void flush();
    void keepErrors();
    void throwIfSilent(Clock::time_point asked);

    SshTarget target_;
    Profile profile_;
    bool mayPrompt_;
    SshProcess process_;
    int wakeUp_;          // an eventfd: there is more to send
    std::string errors_;  // the end of ssh's standard error; the listener's own

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::string outgoing_;
    std::map<uint64_t, Pending> pending_;
    uint64_t lastId_ = 0;
    Clock::time_point lastHeard_;
    bool isLoggedIn_ = false;
    std::optional<std::string> ending_;  // as a clause about the host
    std::optional<Error> fault_;
};

}  // namespace fluxscope
