// The second executable: the window, and the operations that draw. `fluxscope` hands over to it.
#include <sys/prctl.h>
#include <unistd.h>

#include <QApplication>
#include <csignal>
#include <iostream>

#include "app/cli/running.h"
#include "app/view/commands.h"
#include "app/window/main_window.h"
#include "app/window/remote/login_dialog.h"
#include "app/workspace/workspace_file.h"
#include "data/ssh/login.h"

namespace fluxscope {
namespace {

int showWindow(const Command& command, char** argv) {
    // Without a display, Qt would abort.
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw Error("there is no display for the window",
                    "log in with ssh -X, or make a picture with fluxscope render");
    }
    int argc = 1;  // the arguments are ours, not Qt's
    const QApplication application(argc, argv);
    QApplication::setApplicationName("Fluxscope");
    QApplication::setApplicationVersion(QString::fromStdString(programVersion()));
    setAskpass(std::filesystem::read_symlink("/proc/self/exe"));
    MainWindow window;
    const Invocation& invocation = command.invocation;
    if (invocation.source.paths.empty()) {
        window.openDemo();
    } else {
        window.open(invocation.source,
                    invocation.arguments.contains("var") ? invocation.arguments.at("var") : "");
    }
    window.show();
    window.jobs().reload();
    window.offerRecovery();
    return QApplication::exec();
}

// ssh starts this program for each of its questions, and reads the answer from standard output.
int askForSsh(const QString& prompt, char** argv) {
    const pid_t ssh = getppid();
    int argc = 1;
    const QApplication application(argc, argv);
    LoginDialog dialog(prompt, qEnvironmentVariable("SSH_ASKPASS_PROMPT"));
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (dialog.exec() == QDialog::Accepted) {
        std::cout << dialog.answer().toStdString() << '\n';
        return 0;
    }
    // Otherwise ssh would try an empty password, and ask again.
    std::cerr << noLoginMark << '\n';
    if (getppid() == ssh) kill(ssh, SIGTERM);
    return exitFailure;
}

// It starts Qt, which must come after the signals are taken over.
Spread planDrawing(std::optional<QGuiApplication>& application, char** argv, const Invocation& invocation,
                   const Progress& progress) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    static int argc = 1;
    application.emplace(argc, argv);
    return (invocation.operation == "publish" ? planPublish : planRender)(invocation, progress);
}

}  // namespace
}  // namespace fluxscope

int main(int argc, char** argv) {
    using namespace fluxscope;
    if (qEnvironmentVariableIsSet(askpassMode)) return askForSsh(argc > 1 ? argv[1] : "", argv);
    return runCommandLine(argc, argv, [argv](const Command& command) {
        if (!command.draws())
            throw Error(command.invocation.operation + " does not draw", "run it with fluxscope");
        if (command.invocation.operation.empty()) return showWindow(command, argv);
        std::optional<QGuiApplication> application;
        return runCommand(command, std::bind_front(planDrawing, std::ref(application), argv));
    });
}
