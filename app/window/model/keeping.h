// What the window keeps between runs: the files last opened, and edits that were not saved.
#pragma once

#include <QLockFile>
#include <QTimer>

#include "app/window/model/document.h"

namespace fluxscope {

// The newest first. Each is a workspace, or the paths of a source.
std::vector<std::vector<std::string>> recentFiles();
void rememberOpened(const std::vector<std::string>& paths);

// A copy of the document, which outlives the program only if that does not end in good order.
class Autosave : public QObject {
public:
    explicit Autosave(const Document& document);
    ~Autosave() override { forget(); }

    // Within a second. `origin` is the workspace's own file, if it has one.
    void keep(const std::filesystem::path& origin);
    void forget();

    struct Orphan {
        std::filesystem::path copy;
        std::filesystem::path origin;
        void discard() const;
    };
    // The newest that no running program holds.
    static std::optional<Orphan> orphan();
    // Its copy becomes this one's.
    void takeOver(const Orphan& orphan);

private:
    bool write();

    const Document& document_;
    Orphan own_;
    QLockFile lock_;
    QTimer timer_;
};

}  // namespace fluxscope
