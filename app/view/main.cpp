// The second executable: the window, and the operations that draw. `fluxscope` hands over to it.
#include <QApplication>
#include <iostream>

#include "app/view/render_command.h"
#include "app/window/main_window.h"
#include "app/workspace/workspace_file.h"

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
    MainWindow window(command.memoryBytes);
    const Invocation& invocation = command.invocation;
    if (invocation.source.paths.empty()) {
        window.openDemo();
    } else {
        window.open(invocation.source,
                    invocation.arguments.contains("var") ? invocation.arguments.at("var") : "");
    }
    window.show();
    return QApplication::exec();
}

int render(const Command& command, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    int argc = 1;
    const QGuiApplication application(argc, argv);
    runRender(command);
    return 0;
}

}  // namespace
}  // namespace fluxscope

int main(int argc, char** argv) {
    using namespace fluxscope;
    return runCommandLine(argc, argv, [argv](const Command& command) {
        if (!command.draws())
            throw Error(command.invocation.operation + " does not draw", "run it with fluxscope");
        return command.invocation.operation.empty() ? showWindow(command, argv) : render(command, argv);
    });
}
