// Runs a command with the cluster profiles "slurm" and "spark", whose host "login" is an sshd on this
// machine. Usage: engines_benchmark COMMAND...
#include <QCoreApplication>
#include <iostream>

#include "tests/remote/rig/engines.h"

using namespace fluxscope;
using namespace fluxscope::test;

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    if (argc < 2) return 2;
    isolate(1);
    const Sshd sshd;
    sshd.addHost("login", sshd.port());
    const Slurm slurm(1000);
    saveClusters({slurm.profile("slurm", "login"), sparkProfile("spark", "login")});
    QProcess command;
    command.setProcessChannelMode(QProcess::ForwardedChannels);
    command.setInputChannelMode(QProcess::ForwardedInputChannel);
    command.start(argv[1], QCoreApplication::arguments().mid(2));
    return command.waitForFinished(-1) ? command.exitCode() : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
