// A link to a server on this machine that is as slow and as faulty as a test wants.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <vector>

#include "tests/remote/rig/sockets.h"

namespace fluxscope::test {

// All connections share the rate. A new one takes a round trip; TCP's slow start is not modelled.
struct LinkShape {
    double roundTripSeconds = 0;
    double bitsPerSecond = 1e12;
};

struct Fault {
    enum Kind { Status, Drop, Stall, Short, Corrupt, IgnoreRange };

    Kind kind = Status;
    int times = 1;
    std::string matching;  // a regular expression for the request, with its headers
    int status = 503;
    std::string headers;  // of the reply, each ending in CR LF
    std::string body;
};

class Proxy {
public:
    explicit Proxy(int serverPort, LinkShape shape = {});

    int port() const { return listener_.port(); }
    std::string url(const std::string& path) const {
        return "http://127.0.0.1:" + std::to_string(port()) + "/" + path;
    }

    // For HTTP requests. It replaces the last.
    void inject(const Fault& fault);
    int faultsLeft() const;

    // For any protocol.
    void dropAll() { listener_.dropAll(); }
    std::atomic<bool> isDown = false;     // new connections are closed at once
    std::atomic<bool> isStalled = false;  // nothing passes
    std::atomic<int64_t> dropsAfterBytes = -1;

    // Since they were last taken.
    std::vector<std::string> takeRequests();
    std::atomic<int64_t> bytesReceived = 0;
    std::atomic<int> connections = 0;

private:
    using Clock = std::chrono::steady_clock;
    class Session;

    std::optional<Fault> faultFor(const std::string& request);
    Clock::time_point passageOf(size_t bytes);

    int serverPort_;
    LinkShape shape_;
    mutable std::mutex mutex_;
    Fault fault_{.times = 0};
    std::vector<std::string> requests_;
    Clock::time_point linkFree_;
    Listener listener_;
};

}  // namespace fluxscope::test
