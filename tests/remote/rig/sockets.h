// Blocking sockets on 127.0.0.1.
#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <thread>

namespace fluxscope::test {

// One that nothing listens on just now.
int freePort();

// -1 if nothing listens.
int connectTo(int port);

// Empty at the end.
std::string receiveSome(int socket);
bool sendAll(int socket, std::string_view bytes);

// Serves each connection on a thread of its own, and closes it afterwards.
class Listener {
public:
    explicit Listener(std::function<void(int socket)> serve);
    ~Listener();

    int port() const { return port_; }
    void dropAll();

private:
    int port_ = 0;
    int socket_;
    std::mutex mutex_;
    std::set<int> open_;
    std::list<std::jthread> threads_;
    std::jthread acceptor_;
};

}  // namespace fluxscope::test
