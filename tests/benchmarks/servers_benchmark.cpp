// Serves a folder by nginx and sshd, behind a slow link, until standard input ends. It prints the web address
// and the folder with an `ssh` that knows the hosts "cluster" and "shared" (which keeps its connection open).
// Each line of input is answered with the bytes that have come over the link. Usage: servers_benchmark FOLDER
// MEGABITS_PER_SECOND ROUND_TRIP_MS
#include <QCoreApplication>
#include <iostream>

#include "tests/remote/rig/proxy.h"
#include "tests/remote/rig/servers.h"

using namespace fluxscope::test;

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    if (argc != 4) return 2;
    const LinkShape shape = {std::stod(argv[3]) / 1e3, std::stod(argv[2]) * 1e6};
    const Nginx nginx(argv[1]);
    const Sshd sshd;
    const Proxy web(nginx.port(), shape);
    const Proxy login(sshd.port(), shape);
    sshd.addHost("cluster", login.port());
    sshd.addHost("shared", login.port(),
                 "ControlMaster auto\nControlPersist 600\nControlPath " + sshd.home() + "/master\n");
    std::cout << web.url("") << ' ' << qgetenv("PATH").split(':')[0].toStdString() << '\n' << std::flush;
    for (std::string line; std::getline(std::cin, line);)
        std::cout << web.bytesReceived + login.bytesReceived << '\n' << std::flush;
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
