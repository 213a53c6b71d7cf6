#include "data/ssh/host.h"

#include <map>

#include "data/remote/link.h"

namespace fluxscope {
namespace {

struct Hosts {
    Hosts() = default;
    Hosts(const Hosts&) = delete;
    Hosts& operator=(const Hosts&) = delete;
    ~Hosts() { forEach(&Host::hangUp); }

    void forEach(void (Host::*action)()) {
        const std::scoped_lock lock(mutex);
        for (const auto& [address, host] : byAddress) (*host.*action)();
    }

    std::mutex mutex;
    std::map<std::string, std::shared_ptr<Host>> byAddress;
} hosts;

}  // namespace

std::shared_ptr<Host> Host::of(const Address& address) {
    const SshTarget target(address);
    const std::scoped_lock lock(hosts.mutex);
    std::shared_ptr<Host>& host = hosts.byAddress[target.address()];
    if (!host) host = std::make_shared<Host>(target);
    return host;
}

void Host::use(const std::function<void(const std::shared_ptr<Connection>&)>& work) {
    persevere(target_.host, [&] { work(connection()); });
}

// One that has ended in a fault is kept, and answers each request with that.
std::shared_ptr<Connection> Host::connection() {
    const std::scoped_lock lock(mutex_);
    if (!connection_ || (connection_->hasEnded() && !connection_->fault())) {
        connection_ = Connection::start(target_, profileOf(target_.host),
                                        std::chrono::steady_clock::now() < mayPromptUntil_);
        mayPromptUntil_ = {};
    }
    return connection_;
}

void Host::allowLogin() {
    const std::scoped_lock lock(mutex_);
    if (connection_ && !connection_->hasEnded()) return;
    connection_.reset();
    mayPromptUntil_ = std::chrono::steady_clock::now() + std::chrono::seconds(10);
}

void Host::hangUp() {
    const std::scoped_lock lock(mutex_);
    if (connection_) std::exchange(connection_, nullptr)->hangUp();
}

void allowLogins() { hosts.forEach(&Host::allowLogin); }

void allowLoginsFor(std::span<const std::string> paths) {
    for (const std::string& path : paths) {
        try {
            if (schemeOf(path) == "ssh") Host::of(Address(path))->allowLogin();
        } catch (const Error&) {
            continue;  // opening it will say what is wrong
        }
    }
}

void hangUpAll() { hosts.forEach(&Host::hangUp); }

}  // namespace fluxscope
