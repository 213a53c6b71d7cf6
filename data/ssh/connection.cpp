#include "data/ssh/connection.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "data/core/at_exit.h"
#include "data/core/progress.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/remote/link.h"

namespace fluxscope {

std::shared_ptr<Connection> Connection::start(const SshTarget& target, const Profile& profile,
                                              bool mayPrompt) {
    auto connection = std::make_shared<Connection>(target, profile, mayPrompt);
    std::thread([connection] { connection->listen(); }).detach();
    return connection;
}

Connection::Connection(SshTarget target, Profile profile, bool mayPrompt)
    : target_(std::move(target)),
      profile_(std::move(profile)),
      mayPrompt_(mayPrompt),
      process_(startSsh(target_, profile_, mayPrompt)),
      wakeUp_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    fcntl(process_.errors, F_SETFL, O_NONBLOCK);
}

Connection::~Connection() {
    for (const int file : {process_.channel, process_.errors, wakeUp_}) close(file);
}

bool Connection::hasEnded() const {
    const std::scoped_lock lock(mutex_);
    return ending_.has_value();
}

bool Connection::isLoggedIn() const {
    const std::scoped_lock lock(mutex_);
    return isLoggedIn_;
}

std::optional<Error> Connection::fault() const {
    const std::scoped_lock lock(mutex_);
    return fault_;
}

// An ssh that is logged in is left to end by itself: it may be the master of the user's other sessions.
void Connection::hangUp() {
    const std::scoped_lock lock(mutex_);
    if (!isLoggedIn_ && process_.id > 0) kill(process_.id, SIGTERM);
    if (!ending_) ending_ = "was disconnected";
    shutdown(process_.channel, SHUT_RDWR);
    changed_.notify_all();
}

void Connection::tell(const Message& message) {
    const std::string frame = frameOf(message);
    const std::scoped_lock lock(mutex_);
    outgoing_ += frame;
    eventfd_write(wakeUp_, 1);
}

Message Connection::ask(Message request, const std::function<void(double)>& report) {
    const Clock::time_point asked = Clock::now();
    std::unique_lock lock(mutex_);
    const uint64_t id = request["id"] = ++lastId_;
    Pending& pending = pending_[id];
    lock.unlock();
    const AtExit ending([&] {
        if (!lock) lock.lock();
        const bool isAnswered = pending.reply.has_value();
        pending_.erase(id);
        lock.unlock();
        if (!isAnswered) tell({{"ask", "cancel"}, {"id", id}});
    });
    tell(request);
    lock.lock();
    while (!pending.reply) {
        if (currentErrand.stop.stop_requested()) throw Cancelled();
        if (fault_) throw LinkFailure(*fault_, Recovery::Reconnect);
        if (ending_) throw Setback{.cause = *ending_, .wasUnreached = !isLoggedIn_};
        throwIfSilent(asked);
        changed_.wait_for(lock, currentErrand.stop, patience().silence / 10,
                          [&] { return pending.reply || pending.progress || ending_; });
        if (const auto progress = std::exchange(pending.progress, {}); progress && report) {
            lock.unlock();
            report(*progress);
            lock.lock();
        }
    }
    if (pending.reply->contains("error"))
        throw errorFrom(pending.reply->at("error")).after("on " + target_.host + ", ");
    return std::move((*pending.reply)["result"]);
}

// A user at a prompt may take minutes. A new login may cost a one-time password, so this waits longer than
// HTTP does.
void Connection::throwIfSilent(Clock::time_point asked) {
    const Seconds silence = Clock::now() - std::max(asked, lastHeard_);
    const Seconds longest = patience().silence;
    const bool mayBeAtPrompt = !isLoggedIn_ && mayPrompt_;
    if (silence > (mayBeAtPrompt ? longest : longest / 3))
        postLinkNotice(target_.host, isLoggedIn_ ? "Waiting for " + target_.host + ", which does not answer."
                                                 : "Waiting for the login to " + target_.host + ".");
    if (silence < (mayBeAtPrompt ? 20 : 2) * longest) return;
    if (process_.id > 0) kill(process_.id, SIGTERM);
    shutdown(process_.channel, SHUT_RDWR);
    ending_ = "has stalled";
    changed_.notify_all();
    throw Setback{.cause = *ending_, .wasUnreached = !isLoggedIn_};
}

void Connection::listen() {
    const auto read = [this](std::span<std::byte> bytes) { return receive(bytes); };
    std::string ending = "dropped the connection";
    try {
        for (const bool isOurs = awaitGreeting(); isOurs;) {
            std::optional<Message> message = readFrame(read);
            if (!message) break;
            const std::scoped_lock lock(mutex_);
            const auto found = pending_.find(message->value("id", uint64_t{0}));
            if (found == pending_.end()) continue;
            if (message->contains("progress")) {
                found->second.progress = message->at("progress");
            } else {
                found->second.reply = std::move(message);
            }
            changed_.notify_all();
        }
    } catch (const std::exception&) {
        ending = "sent a garbled reply";
    }
    shutdown(process_.channel, SHUT_RDWR);
    // Only a failed login needs ssh's status, and so waits for it. The id is given up before it can be used
    // again.
    const bool failedToLogIn = !isLoggedIn() && !fault();
    std::unique_lock lock(mutex_);
    if (!failedToLogIn && !ending_) ending_ = ending;
    changed_.notify_all();
    const pid_t id = process_.id;
    lock.unlock();
    siginfo_t ignored{};
    waitid(P_PID, id, &ignored, WEXITED | WNOWAIT);
    keepErrors();
    lock.lock();
    int status = 0;
    waitpid(std::exchange(process_.id, -1), &status, 0);
    if (ending_) return;
    fault_ = loginFault(target_, profile_, status, errors_);
    ending_ = "cannot be reached" + lastWords(errors_);
    changed_.notify_all();
}

bool Connection::awaitGreeting() {
    constexpr size_t longestLine = 200;
    std::string line;
    for (char next = 0; receive(std::as_writable_bytes(std::span(&next, 1)));) {
        if (next != '\n') {
            if (line.size() < longestLine) line += next;
        } else if (!line.starts_with(greetingStart)) {
            line.clear();
        } else {
            const std::scoped_lock lock(mutex_);
            const std::string version = line.substr(greetingStart.size());
            if (version != wireVersion()) fault_ = versionFault(target_, version);
            return isLoggedIn_ = !fault_;
        }
    }
    return false;
}

// Sends, and takes ssh's errors, while it waits.
bool Connection::receive(std::span<std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t count = recv(process_.channel, bytes.data(), bytes.size(), MSG_DONTWAIT);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return false;
        std::unique_lock lock(mutex_);
        flush();
        if (count > 0) {
            lastHeard_ = Clock::now();
            bytes = bytes.subspan(count);
            continue;
        }
        std::array<pollfd, 3> files{
            {{process_.channel, static_cast<short>(outgoing_.empty() ? POLLIN : POLLIN | POLLOUT)},
             {wakeUp_, POLLIN},
             {process_.errors, POLLIN}}};
        lock.unlock();
        poll(files.data(), files.size(), -1);
        eventfd_t ignored = 0;
        if (files[1].revents != 0) eventfd_read(wakeUp_, &ignored);
        if (files[2].revents != 0) keepErrors();
    }
    return true;
}

void Connection::flush() {
    if (outgoing_.empty()) return;
    const ssize_t count =
        send(process_.channel, outgoing_.data(), outgoing_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    outgoing_.erase(0, count >= 0 ? count : errno == EAGAIN || errno == EINTR ? 0 : std::string::npos);
}

void Connection::keepErrors() {
    constexpr size_t kept = 8192;
    std::array<char, 4096> text{};
    ssize_t count = 0;
    while ((count = read(process_.errors, text.data(), text.size())) > 0) {
        errors_.append(text.data(), count);
        errors_.erase(0, errors_.size() - std::min(errors_.size(), kept));
    }
    if (count == 0) close(std::exchange(process_.errors, -1));
}

}  // namespace fluxscope
