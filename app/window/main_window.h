// The window: lays out the panels around the view, and opens and saves files.
#pragma once

#include <QMainWindow>
#include <filesystem>
#include <optional>

#include "app/window/figure/exports.h"
#include "app/window/jobs/job_board.h"
#include "app/window/model/keeping.h"
#include "app/window/model/studio.h"
#include "app/window/model/task.h"

namespace fluxscope {

class Notice;
class ViewWidget;

class MainWindow : public QMainWindow {
public:
    MainWindow();
    ~MainWindow() override;

    Studio& studio() { return studio_; }
    const Exports& exports() const { return exports_; }
    JobBoard& jobs() { return jobs_; }

    // A workspace file replaces the document. Data join it, and are shown at once.
    void open(SourceSpec spec, const std::string& variable = {});
    void openDemo();

    // Asks, if an earlier run left edits unsaved.
    void offerRecovery();

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void addFileMenu();
    void openPaths(const QStringList& paths);
    // `then` runs once it is the document.
    void openWorkspace(const std::filesystem::path& file, const std::function<void()>& then);
    bool mayContactHostsOf(const Workspace& workspace);
    void markModified(bool isModified);
    void saveAs();
    void save(const std::filesystem::path& file);
    // Asks, if the workspace was edited since it was opened or saved.
    bool mayDiscard();
    void follow();
    void showFirstFault();
    void complain(const Error& error, std::function<void()> tryAgain = {});

    Studio studio_;
    Exports exports_{studio_};
    JobBoard jobs_;
    Autosave autosave_{studio_.document};
    QWidget* figure_ = nullptr;
    QWidget* jobsPanel_ = nullptr;
    Task opening_;
    ViewWidget* view_;
    Notice* complaint_;  // about something that the user asked for
    Notice* fault_;      // of a source or a layer, for as long as it lasts
    std::filesystem::path file_;
    bool isDemo_ = false;
    std::optional<bool> dark_;
};

}  // namespace fluxscope
