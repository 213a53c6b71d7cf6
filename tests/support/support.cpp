#include "tests/support/support.h"

#include <QDir>
#include <QFileInfo>
#include <QTemporaryDir>

#include "data/core/text.h"

namespace fluxscope::test {
namespace {

// No test, nor any program that it starts, writes into the user's own folders.
const bool ownFolders = qputenv("XDG_CACHE_HOME", FLUXSCOPE_TEST_CACHE) &&
                        qputenv("XDG_STATE_HOME", scratchPath("state").c_str()) &&
                        qputenv("XDG_CONFIG_HOME", scratchPath("config").c_str());

}  // namespace

std::string scratchPath(const std::string& name) {
    static const QTemporaryDir root;
    static int count = 0;
    const QString folder = root.filePath(QString::number(count++));
    QDir().mkpath(folder);
    return folder.toStdString() + "/" + name;
}

std::string realData(const std::string& name) {
    return QFileInfo(QString::fromStdString(FLUXSCOPE_REAL_DATA "/" + name))
        .canonicalFilePath()
        .toStdString();
}

std::vector<float> readAll(const Field& field) {
    Box box = mapBox(field.info(), 0);
    box.step.count = field.info().stepCount();
    box.level.count = field.info().levelCount();
    std::vector<float> values(box.size());
    field.read(box, values);
    return values;
}

Error errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error;
    } catch (const LinkFailure& failure) {
        return failure.error;
    }
    return Error("nothing was thrown");
}

bool checkNear(double actual, double expected, double tolerance, const char* what, const char* file,
               int line) {
    const std::string detail =
        numberText(actual) + " is not within " + numberText(tolerance) + " of " + numberText(expected);
    return QTest::qVerify(std::abs(actual - expected) <= tolerance, what, detail.c_str(), file, line);
}

bool checkContains(const std::string& text, const std::string& part, const char* file, int line) {
    const std::string detail = "\"" + part + "\" is not in \"" + text + "\"";
    return QTest::qVerify(contains(text, part), "contains", detail.c_str(), file, line);
}

}  // namespace fluxscope::test
