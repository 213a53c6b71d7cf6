// Works the real window as a user does, with mouse and keys.
#pragma once

#include <QAction>
#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QTabWidget>
#include <QTest>

#include "app/window/analysis/analysis_tab.h"
#include "app/window/main_window.h"
#include "app/window/widgets/notice.h"
#include "app/window/widgets/view_widget.h"

namespace fluxscope::test {

// With FLUXSCOPE_SCREENSHOTS set to a folder, the widget is saved there.
inline void snapshot(QWidget* widget, const QString& name) {
    if (const QString folder = qEnvironmentVariable("FLUXSCOPE_SCREENSHOTS");
        !folder.isEmpty() && !name.isEmpty())
        widget->grab().save(folder + "/" + (QString(QTest::currentDataTag()) + " " + name).trimmed() +
                            ".png");
}

class Driver {
public:
    Driver() {
        window.resize(1280, 800);
        window.show();
        if (!QTest::qWaitForWindowExposed(&window)) throw std::runtime_error("the window did not show");
    }

    // The one on show that has that name.
    template <class Widget = QWidget>
    Widget* find(const QString& name, QWidget* within = nullptr) {
        Widget* found = nullptr;
        const auto look = [&] {
            for (Widget* widget : (within ? within : &window)->findChildren<Widget*>(name))
                found = widget->isVisible() ? widget : found;
            return found != nullptr;
        };
        if (!QTest::qWaitFor(look, patienceMs))
            throw std::runtime_error("there is no control " + name.toStdString());
        return found;
    }

    void choose(const QString& menuEntry) const {
        for (QAction* action : window.findChildren<QAction*>()) {
            if (action->text() == menuEntry && action->isEnabled()) return action->trigger();
        }
        throw std::runtime_error("there is no menu entry " + menuEntry.toStdString());
    }

    void type(const QString& name, const QString& text, QWidget* within = nullptr) {
        QWidget* box = find(name, within);
        QTest::keyClick(box, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(box, text);
        QTest::keyClick(box, Qt::Key_Return);
    }

    // In the file dialog that is open.
    void nameFile(const std::string& file) {
        auto* name = find<QLineEdit>("fileNameEdit");
        name->setText(QString::fromStdString(file));  // typing it would bring up the list of completions
        QTest::keyClick(name, Qt::Key_Return);
        QTRY_VERIFY(!window.findChild<QFileDialog*>());
    }

    void saveAs(const std::string& file) {
        nameFile(file);
        QTRY_VERIFY_WITH_TIMEOUT(std::filesystem::exists(file), patienceMs);
    }

    static void drag(QWidget* widget, QPoint from, QPoint to) {
        QTest::mousePress(widget, Qt::LeftButton, {}, from);
        for (int step = 1; step <= 4; ++step) QTest::mouseMove(widget, from + (to - from) * step / 4);
        QTest::mouseRelease(widget, Qt::LeftButton, {}, to);
    }

    QPoint pointOf(LonLat place) { return studio().frame().picker->pointOf(place).value().toPoint(); }

    void drop(const QStringList& files) {
        QMimeData data;
        QList<QUrl> urls;
        for (const QString& file : files) urls << QUrl::fromLocalFile(file);
        data.setUrls(urls);
        QDragEnterEvent enter({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent release({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&window, &enter);
        QCoreApplication::sendEvent(&window, &release);
    }

    // The view, once it has caught up.  A name asks for a snapshot.
    QImage settled(const QString& name = {}) {
        if (!QTest::qWaitFor([this] { return studio().isSettled() && studio().frame().picker; },
                             patienceMs)) {
            throw std::runtime_error("the view did not settle at " + name.toStdString());
        }
        snapshot(&window, name);
        return studio().frame().image;
    }

    AnalysisTab* tab() { return static_cast<AnalysisTab*>(find<QTabWidget>("analyses")->currentWidget()); }

    const Result& result() {
        if (!QTest::qWaitFor([this] { return tab()->result() != nullptr; }, patienceMs))
            throw std::runtime_error("there is no result: " +
                                     tab()->findChild<Notice*>()->message().toStdString());
        return *tab()->result();
    }

    Studio& studio() { return window.studio(); }
    const Scene& scene() { return studio().scene(); }
    ViewWidget* view() { return find<ViewWidget>("view"); }

    static constexpr int patienceMs = 20'000;
    MainWindow window;
};

}  // namespace fluxscope::test
