#include "tests/remote/rig/proxy.h"

#include <sys/socket.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <format>
#include <regex>
#include <utility>

namespace fluxscope::test {
namespace {

using Clock = std::chrono::steady_clock;

Clock::duration secondsOf(double seconds) {
    return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

// Hands on each packet a fixed time after it was sent. An empty one ends the connection.
class DelayLine {
public:
    DelayLine(int socket, Clock::duration delay)
        : delay_(delay), carrier_([this, socket] { carry(socket); }) {}
    ~DelayLine() { send({}, Clock::now()); }

    void send(std::string packet, Clock::time_point sent) {
        const std::scoped_lock lock(mutex_);
        packets_.emplace_back(sent + delay_, std::move(packet));
        arrived_.notify_one();
    }

private:
    void carry(int socket) {
        while (true) {
            std::unique_lock lock(mutex_);
            arrived_.wait(lock, [this] { return !packets_.empty(); });
            const auto [due, packet] = std::move(packets_.front());
            packets_.pop_front();
            lock.unlock();
            std::this_thread::sleep_until(due);
            if (packet.empty() || !sendAll(socket, packet)) break;
        }
        shutdown(socket, SHUT_RDWR);
    }

    Clock::duration delay_;
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<std::pair<Clock::time_point, std::string>> packets_;
    std::jthread carrier_;
};

}  // namespace

class Proxy::Session {
public:
    Session(Proxy& proxy, int client, int server)
        : proxy_(proxy),
          client_(client),
          server_(server),
          up_(server, secondsOf(proxy.shape_.roundTripSeconds / 2)),
          down_(client, secondsOf(proxy.shape_.roundTripSeconds / 2)) {}

    void run() {
        const std::jthread replies([this] { passReplies(); });
        for (std::string packet; !(packet = receiveSome(client_)).empty() && passRequest(packet);) {
        }
        up_.send({}, Clock::now());
    }

private:
    bool passRequest(std::string packet) {
        const std::optional<Fault> fault =
            packet.starts_with("GET ") ? proxy_.faultFor(packet) : std::nullopt;
        if (proxy_.isStalled || (fault && fault->kind == Fault::Stall)) return true;
        if (fault && fault->kind == Fault::Drop) return false;
        if (fault && fault->kind == Fault::Status) {
            down_.send(std::format("HTTP/1.1 {} Fault\r\nContent-Length: {}\r\n{}\r\n{}", fault->status,
                                   fault->body.size(), fault->headers, fault->body),
                       Clock::now());
            return true;
        }
        if (fault && fault->kind == Fault::IgnoreRange)
            packet = std::regex_replace(packet, std::regex("Range: .*\r\n"), "");
        if (fault && fault->kind != Fault::IgnoreRange) spoiling_ = fault->kind;
        up_.send(std::move(packet), Clock::now());
        return true;
    }

    void passReplies() {
        for (std::string packet; !(packet = receiveSome(server_)).empty();) {
            if (proxy_.isStalled) continue;
            const size_t bodyStart = packet.starts_with("HTTP/") ? packet.find("\r\n\r\n") + 4 : 0;
            const int spoiling = bodyStart < packet.size() ? spoiling_.exchange(-1) : -1;
            const size_t middle = (bodyStart + packet.size()) / 2;
            for (size_t at = middle; spoiling == Fault::Corrupt && at < std::min(middle + 16, packet.size());
                 ++at)
                packet[at] ^= 0x5a;
            if (spoiling == Fault::Short) packet.resize(middle);
            proxy_.bytesReceived += packet.size();
            const bool isLast = proxy_.dropsAfterBytes >= 0 && (proxy_.dropsAfterBytes -= packet.size()) < 0;
            const Clock::time_point sent = proxy_.passageOf(packet.size());
            down_.send(std::move(packet), sent);
            if (spoiling == Fault::Short || isLast) break;
            std::this_thread::sleep_until(sent - secondsOf(0.005));  // a little queue keeps the link busy
        }
        down_.send({}, Clock::now());
    }

    Proxy& proxy_;
    int client_;
    int server_;
    std::atomic<int> spoiling_ = -1;
    DelayLine up_;
    DelayLine down_;
};

Proxy::Proxy(int serverPort, LinkShape shape)
    : serverPort_(serverPort), shape_(shape), listener_([this](int client) {
          if (isDown) return;
          ++connections;
          std::this_thread::sleep_for(secondsOf(shape_.roundTripSeconds));
          const int server = connectTo(serverPort_);
          Session(*this, client, server).run();
          close(server);
      }) {}

void Proxy::inject(const Fault& fault) {
    const std::scoped_lock lock(mutex_);
    fault_ = fault;
}

int Proxy::faultsLeft() const {
    const std::scoped_lock lock(mutex_);
    return fault_.times;
}

std::vector<std::string> Proxy::takeRequests() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(requests_, {});
}

std::optional<Fault> Proxy::faultFor(const std::string& request) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    if (fault_.times == 0 || !std::regex_search(request, std::regex(fault_.matching))) return {};
    --fault_.times;
    return fault_;
}

Clock::time_point Proxy::passageOf(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    return linkFree_ = std::max(linkFree_, Clock::now()) + secondsOf(8.0 * bytes / shape_.bitsPerSecond);
}

}  // namespace fluxscope::test
