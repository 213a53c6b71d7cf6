// Figures, films and workspaces through the real window.
#include "app/window/figure/figure_window.h"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>

#include "app/window/widgets/track.h"
#include "app/workspace/workspace_file.h"
#include "data/core/user_folders.h"
#include "tests/analysis/made_fields.h"
#include "tests/app/driver.h"
#include "tests/app/programs.h"
#include "tests/remote/rig/proxy.h"
#include "tests/remote/rig/servers.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

std::string sea() {
    return monthly(cellsOver({122, 22, 132, 32}, 0.5, "sea.nc"), 4)
        .depth({5, 25, 70})
        .variable("doc", volumeAxes, [](At at) { return at["lat"] + at["time"] - at["depth"] / 10; },
                  {{"units", "mmol m-3"}})
        .write();
}

struct Maker : Driver {
    explicit Maker(const std::string& file) {
        window.open({{file}});
        settled();
    }

    const Workspace& workspace() { return studio().document.workspace(); }
    FigureWindow* figure() { return static_cast<FigureWindow*>(find("figure")); }
    void press(const QString& name, QWidget* within = nullptr) {
        QTest::mouseClick(find(name, within), Qt::LeftButton);
    }

    QImage preview(const QString& name = {}) {
        if (!QTest::qWaitFor([this] { return figure()->preview() != nullptr; }, patienceMs))
            throw std::runtime_error("there is no preview");
        snapshot(figure(), name);
        return *figure()->preview();
    }
};

// Presses that button of the next question, and keeps its text.
struct Answer {
    explicit Answer(QMessageBox::StandardButton button) {
        timer.callOnTimeout([this, button] {
            const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
            if (!box) return;
            question = box->text().toStdString();
            box->button(button)->click();
        });
        timer.start(20);
    }
    std::string question;
    QTimer timer;
};

}  // namespace

class FigureWindowTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    void aFigureIsMadeUndoneExportedAndMadeAgainByCommand() {
        Maker maker(sea());
        maker.choose("Figure…");
        maker.press("Add map");
        maker.type("Title", "Surface");
        maker.choose("Mean");
        QTRY_VERIFY(maker.find("Add to figure")->isEnabled());
        maker.press("Add to figure");
        QCOMPARE(maker.workspace().page.panels.size(), 3U);
        const QImage before = maker.preview();
        maker.find<QComboBox>("For")->setCurrentText("AGU, two columns");
        QCOMPARE(maker.workspace().page.widthMm, 190.0);
        QCOMPARE_NE(maker.preview("figure"), before);
        maker.choose("Undo");
        QCOMPARE(maker.preview(), before);

        const std::string png = scratchPath("a.png"), pdf = scratchPath("a.pdf"),
                          again = scratchPath("again.png");
        for (const std::string& file : {png, pdf}) {
            maker.press("Export…", maker.figure());
            maker.saveAs(file);
        }
        CHECK_CONTAINS(printedBy("pdftotext \"$1\" -", pdf), "Surface");
        maker.press("Copy", maker.figure());
        QTRY_COMPARE(QApplication::clipboard()->image().size(), imageIn(png).size());

        const std::string workspace = scratchPath("w.fluxscope");
        maker.choose("Save workspace as…");
        maker.saveAs(workspace);
        QCOMPARE(runProgram({"render", workspace, "-o", again}).status, 0);
        QCOMPARE(imageIn(again), imageIn(png));
    }

    void aFilmFollowsItsKeyframesAndCanBeCancelled() {
        Maker maker(sea());
        const double first = maker.scene().boxCamera.azimuth;
        maker.choose("Add keyframe");
        maker.studio().document.setTime(2);
        Driver::drag(maker.view(), {300, 300}, {400, 300});
        const double last = maker.scene().boxCamera.azimuth;
        QCOMPARE_NE(last, first);
        maker.choose("Add keyframe");
        maker.studio().document.setTime(1);
        CHECK_NEAR(maker.scene().boxCamera.azimuth, (first + last) / 2, 1e-9);
        maker.settled("keyframes");

        const auto start = [&](const QString& seconds, const std::string& file) {
            maker.choose("Film…");
            for (const auto& [name, text] :
                 {std::pair<QString, QString>("Length", seconds), {"Width", "320"}, {"Height", "200"}})
                maker.type(name, text, maker.find("film"));
            maker.press("Export film…");
            maker.nameFile(file);
        };
        const fs::path endless = scratchPath("long.mp4"), film = scratchPath("short.mp4");
        start("600", endless);
        QTRY_VERIFY(!fs::is_empty(endless.parent_path()));
        maker.choose("Globe");  // the window goes on meanwhile
        maker.settled("exporting");
        maker.press("Cancel export");
        QTRY_VERIFY(fs::is_empty(endless.parent_path()));
        start("0.4", film);
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(film), Driver::patienceMs);
        QCOMPARE(filmFacts(film), "h264,320,200,10");
    }

    void editsComeBackAfterAKill() {
        const std::string file = sea();
        const fs::path unsaved = fs::path(qgetenv("XDG_STATE_HOME").toStdString()) / "fluxscope/unsaved";
        const fs::path atTheKill = scratchPath("unsaved");
        Workspace edited;
        {
            Maker maker(file);
            maker.type("Exaggeration", "77");
            edited = maker.workspace();
            QTRY_VERIFY(fs::exists(unsaved) && std::distance(fs::directory_iterator(unsaved), {}) == 3);
            QVERIFY(!Autosave::orphan());  // its window lives
            fs::copy(unsaved, atTheKill);
        }
        // As a kill leaves it, but for the lock, which names this process.
        for (const auto& entry : fs::directory_iterator(atTheKill)) {
            if (entry.path().extension() != ".lock")
                fs::copy(entry, unsaved, fs::copy_options::overwrite_existing);
        }
        Driver driver;
        Answer answer(QMessageBox::Open);
        driver.window.offerRecovery();
        QTRY_VERIFY(driver.studio().document.workspace() == edited);
        QVERIFY(driver.window.isWindowModified());
        QVERIFY(!Autosave::orphan());
        QCOMPARE(recentFiles().at(0).at(0), file);
    }

    void aMovedFileIsPointedToAgain() {
        const std::string file = sea(), workspace = scratchPath("w.fluxscope"),
                          moved = scratchPath("moved.nc");
        saveWorkspace(Maker(file).workspace(), workspace);
        fs::rename(file, moved);
        Driver driver;
        driver.window.open({{workspace}});
        QTest::mouseClick(driver.find("Locate…"), Qt::LeftButton);
        snapshot(&driver.window, "locate");
        driver.nameFile(moved);
        QTRY_VERIFY(driver.studio().pool.sources().at(0));
        driver.settled();
        QCOMPARE(driver.studio().document.workspace().sources[0].paths.at(0), moved);
        QCOMPARE(driver.scene().layers.at(0).variable, "doc");
    }

    void aHostIsAskedAboutOnce() {
        const Nginx server(fs::path(sea()).parent_path());
        Proxy link(server.port());
        const std::string workspace = scratchPath("sent.fluxscope");
        saveWorkspace({.sources = {{{link.url("sea.nc")}}}}, workspace);
        QVERIFY(fs::remove(userConfigFolder() / "trusted_addresses"));  // as if someone else had saved it
        for (const auto button : {QMessageBox::Cancel, QMessageBox::Open}) {
            QCOMPARE(link.connections.load(), 0);
            Driver driver;
            Answer answer(button);
            driver.window.open({{workspace}});
            QTRY_VERIFY(!answer.question.empty());
            CHECK_CONTAINS(answer.question, "http://127.0.0.1");
            QCOMPARE(driver.studio().document.workspace().sources.size(),
                     button == QMessageBox::Open ? 1U : 0U);
        }
        Driver driver;
        driver.window.open({{workspace}});
        QTRY_VERIFY(!driver.studio().pool.sources().empty() && driver.studio().pool.sources()[0]);
    }
};

QTEST_MAIN(FigureWindowTest)
#include "figure_window_test.moc"
