#include "tests/remote/rig/sockets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>

namespace fluxscope::test {
namespace {

sockaddr_in loopback(int port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// Small buffers, so that a slow link holds its sender back.
int newSocket() {
    const int made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int yes = 1;
    const int bytes = 128 << 10;
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    setsockopt(made, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
    return made;
}

int listenAnywhere(int& port) {
    const int made = newSocket();
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    auto* const any = reinterpret_cast<sockaddr*>(&address);
    if (bind(made, any, size) != 0 || listen(made, 128) != 0 || getsockname(made, any, &size) != 0)
        throw std::runtime_error("there is no free port");
    port = ntohs(address.sin_port);
    return made;
}

}  // namespace

int freePort() {
    int port = 0;
    close(listenAnywhere(port));
    return port;
}

int connectTo(int port) {
    const int made = newSocket();
    const sockaddr_in address = loopback(port);
    if (connect(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return made;
    close(made);
    return -1;
}

std::string receiveSome(int socket) {
    std::string bytes(32 << 10, 0);
    bytes.resize(std::max<ssize_t>(recv(socket, bytes.data(), bytes.size(), 0), 0));
    return bytes;
}

bool sendAll(int socket, std::string_view bytes) {
    return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == bytes.size();
}

Listener::Listener(std::function<void(int)> serve) : socket_(listenAnywhere(port_)) {
    acceptor_ = std::jthread([this, serve = std::move(serve)] {
        for (int client = 0; (client = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
            const std::scoped_lock lock(mutex_);
            open_.insert(client);
            threads_.emplace_back([this, serve, client] {
                serve(client);
                const std::scoped_lock relock(mutex_);
                open_.erase(client);
                close(client);
            });
        }
    });
}

Listener::~Listener() {
    shutdown(socket_, SHUT_RDWR);
    acceptor_.join();
    dropAll();
    threads_.clear();
    close(socket_);
}

void Listener::dropAll() {
    const std::scoped_lock lock(mutex_);
    for (const int client : open_) shutdown(client, SHUT_RDWR);
}

}  // namespace fluxscope::test
