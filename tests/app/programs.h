// Runs `fluxscope` as a user does, and the other programs that read back what it wrote.
#pragma once

#include <QCoreApplication>
#include <QImage>
#include <QProcess>
#include <string>
#include <vector>

namespace fluxscope::test {

struct Outcome {
    int status;
    std::string errors;
    std::string out;
};

// With no display, and nothing else in its environment but `settings`.
inline void startProgram(QProcess& process, const std::vector<std::string>& words,
                         const QStringList& settings = {}) {
    process.setEnvironment(QStringList("LANG=C.UTF-8") + settings);
    QStringList arguments;
    for (const std::string& word : words) arguments << QString::fromStdString(word);
    process.start(QCoreApplication::applicationDirPath() + "/../bin/fluxscope", arguments);
}

inline Outcome runProgram(const std::vector<std::string>& words, const QStringList& settings = {}) {
    QProcess process;
    startProgram(process, words, settings);
    process.waitForFinished(120'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardError().toStdString(), process.readAllStandardOutput().toStdString()};
}

// What a shell command prints, in which $1 is the file.
inline std::string printedBy(const QString& command, const std::string& file) {
    QProcess process;
    process.start("sh",
                  {"-c", "PATH=" FLUXSCOPE_TOOLS ":$PATH; " + command, "sh", QString::fromStdString(file)});
    process.waitForFinished(60'000);
    return process.readAllStandardOutput().trimmed().toStdString();
}

// Such as "h264,640,480,25", which ends in the number of frames.
inline std::string filmFacts(const std::string& file) {
    return printedBy(
        "ffprobe -v error -count_frames -of csv=p=0 -show_entries "
        "stream=codec_name,width,height,nb_read_frames \"file:$1\"",
        file);
}

inline QImage imageIn(const std::string& file) { return QImage(QString::fromStdString(file)); }

}  // namespace fluxscope::test
