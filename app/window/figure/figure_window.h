// The page: its panels and their options beside a live preview, and its export.
#pragma once

#include <QTimer>
#include <QWidget>

#include "app/output/composer.h"
#include "app/window/model/studio.h"
#include "app/window/model/task.h"

class QLabel;
class QListWidget;

namespace fluxscope {

class Exports;
class Form;
class Notice;

class FigureWindow : public QWidget {
public:
    FigureWindow(Studio& studio, Exports& exports, QWidget* parent);

    // Shows the window, with that panel added and selected.
    void add(const Panel& panel);

    // Null until it shows the page as it is now.
    const QImage* preview() const {
        return drawing_.isRunning() || patience_.isActive() || picture_.isNull() ? nullptr : &picture_;
    }

    void setVisible(bool visible) override;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makePanelButtons();
    QWidget* makeExportButtons();
    void follow();
    void followPanel();
    void draw();
    void paintPreview();

    Studio& studio_;
    Exports& exports_;
    QListWidget* list_;
    Form* pageForm_;
    QWidget* formHolder_;
    Form* panelForm_ = nullptr;
    std::tuple<int, Panel::Kind, int, int, std::vector<SourcePtr>, size_t> formKey_;
    Notice* notice_;
    QWidget* sheet_;
    QLabel* size_;
    std::shared_ptr<Materials> materials_ = std::make_shared<Materials>();
    QImage picture_;
    QTimer patience_;
    Task drawing_;
    Task copying_;
};

}  // namespace fluxscope
