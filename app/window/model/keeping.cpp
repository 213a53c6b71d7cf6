#include "app/window/model/keeping.h"

#include <QDir>
#include <QSettings>
#include <QUuid>
#include <fstream>

#include "app/workspace/workspace_file.h"
#include "data/core/atomic_file.h"
#include "data/core/user_folders.h"
#include "data/remote/address.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

QString recentFile() { return QString::fromStdString(userStateFolder() / "recent.ini"); }
fs::path beside(fs::path copy, const char* extension) { return copy.replace_extension(extension); }

}  // namespace

std::vector<std::vector<std::string>> recentFiles() {
    std::vector<std::vector<std::string>> all;
    for (const QVariant& entry : QSettings(recentFile(), QSettings::IniFormat).value("files").toList()) {
        std::vector<std::string>& paths = all.emplace_back();
        for (const QString& path : entry.toStringList()) paths.push_back(path.toStdString());
    }
    std::erase(all, std::vector<std::string>());
    return all;
}

void rememberOpened(const std::vector<std::string>& paths) {
    if (userStateFolder().empty()) return;
    QSettings settings(recentFile(), QSettings::IniFormat);
    QStringList entry;
    for (const std::string& path : paths) entry << QString::fromStdString(withoutSecrets(path));
    QVariantList all = settings.value("files").toList();
    all.removeAll(QVariant(entry));
    all.prepend(entry);
    settings.setValue("files", all.mid(0, 10));
}

Autosave::Autosave(const Document& document)
    : document_(document),
      own_{userStateFolder() / "unsaved" /
           (QUuid::createUuid().toString(QUuid::Id128).toStdString() + ".fluxscope")},
      lock_(QString::fromStdString(beside(own_.copy, "lock"))) {
    timer_.setSingleShot(true);
    timer_.setInterval(700);
    connect(&timer_, &QTimer::timeout, this, &Autosave::write);
}

bool Autosave::write() try {
    fs::create_directories(own_.copy.parent_path());
    if (!lock_.isLocked()) lock_.tryLock();
    writeTextAtomically(beside(own_.copy, "origin"), own_.origin);
    saveWorkspace(document_.workspace(), own_.copy);
    return true;
} catch (const std::exception& error) {
    qWarning("note: The workspace has no copy for recovery: %s", error.what());
    return false;
}

void Autosave::takeOver(const Orphan& orphan) {
    if (write()) orphan.discard();
}

void Autosave::keep(const fs::path& origin) {
    own_.origin = origin;
    if (!timer_.isActive() && !userStateFolder().empty()) timer_.start();
}

void Autosave::forget() {
    timer_.stop();
    own_.discard();
}

void Autosave::Orphan::discard() const {
    std::error_code error;
    for (const fs::path& file : {copy, beside(copy, "origin")}) fs::remove(file, error);
}

std::optional<Autosave::Orphan> Autosave::orphan() {
    for (const QFileInfo& each :
         QDir(userStateFolder() / "unsaved").entryInfoList({"*.fluxscope"}, QDir::Files, QDir::Time)) {
        const fs::path copy = each.filesystemFilePath();
        QLockFile lock(QString::fromStdString(beside(copy, "lock")));
        lock.setStaleLockTime(0);  // only the end of its process frees it
        if (userStateFolder().empty() || !lock.tryLock()) continue;
        std::string origin;
        std::getline(std::ifstream(beside(copy, "origin")), origin, '\0');
        return Orphan{copy, origin};
    }
    return {};
}

}  // namespace fluxscope
