#include "app/window/figure/figure_window.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QScrollArea>
#include <QShortcut>

#include "app/window/figure/exports.h"
#include "app/window/figure/figure_forms.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/notice.h"
#include "render/figure/page_file.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

QString entryOf(const Workspace& workspace, size_t index) {
    const Panel& panel = workspace.page.panels[index];
    QStringList words = {
        QString("(%1) %2").arg(QChar('a' + static_cast<int>(index)),
                               QStringList{"Map", "3D view", "Plot"}[static_cast<int>(panel.kind)])};
    if (panel.analysis >= 0) words << columnTitle(workspace.analyses[panel.analysis].operation);
    if (!panel.variable.empty()) words << QString::fromStdString(panel.variable);
    return words.join(": ");
}

struct Preview {
    QImage picture;
    QString size;
};

}  // namespace

FigureWindow::FigureWindow(Studio& studio, Exports& exports, QWidget* parent)
    : QWidget(parent, Qt::Window),
      studio_(studio),
      exports_(exports),
      list_(new QListWidget),
      pageForm_(makePageForm(studio)),
      formHolder_(stacked({})),
      notice_(new Notice(studio.document)),
      sheet_(new QWidget),
      size_(plainLabel()) {
    setObjectName("figure");
    setWindowTitle("Figure – Fluxscope");
    list_->setObjectName("panels");
    list_->setFixedHeight(6 * fontMetrics().lineSpacing() + 10);
    notice_->setObjectName("figure fault");
    sheet_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    sheet_->installEventFilter(this);
    const int side = fontMetrics().horizontalAdvance('0') * 40;
    QWidget* left = scrolling(stacked({list_, makePanelButtons(), pageForm_, nullptr}));
    QWidget* right = scrolling(stacked({formHolder_, nullptr}));
    for (QWidget* column : {left, right}) column->setFixedWidth(side);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    for (QWidget* part : {left, stacked({notice_, sheet_, makeExportButtons()}), right})
        layout->addWidget(part);

    patience_.setSingleShot(true);
    patience_.setInterval(60);
    connect(&patience_, &QTimer::timeout, this, &FigureWindow::draw);
    connect(&studio, &Studio::changed, this, &FigureWindow::follow);
    for (const auto moved : {&Document::timeMoved, &Document::cameraMoved})
        connect(&studio.document, moved, this, [this] { patience_.start(); });
    connect(list_, &QListWidget::currentRowChanged, this, &FigureWindow::followPanel);
    for (QAction* action : parent->findChildren<QAction*>()) {
        if (action->text().startsWith("Save workspace")) addAction(action);
    }
    new QShortcut(QKeySequence::Undo, this, &studio.document, &Document::undo);
    new QShortcut(QKeySequence("Ctrl+Shift+Z"), this, &studio.document, &Document::redo);
}

QWidget* FigureWindow::makePanelButtons() {
    const auto change = [this](int by) {
        return [this, by] {
            const int row = list_->currentRow();
            if (row < 0 || row + by < 0 || row + by >= list_->count()) return;
            studio_.document.edit([&](Workspace& workspace) {
                std::vector<Panel>& panels = workspace.page.panels;
                by == 0 ? void(panels.erase(panels.begin() + row)) : std::swap(panels[row], panels[row + by]);
            });
            list_->setCurrentRow(std::min(row + by, list_->count() - 1));
        };
    };
    const auto duplicate = [this] {
        if (list_->currentRow() >= 0)
            add(Panel(studio_.document.workspace().page.panels[list_->currentRow()]));
    };
    QWidget* buttons =
        stacked({sideBySide({button("Add map", this, [this] { add(mapPanelOf(studio_.scene())); }),
                             button("Add view", this, [this] { add(viewPanelOf(studio_.scene())); }),
                             button("Duplicate", this, duplicate)}),
                 sideBySide({button("Earlier", this, change(-1)), button("Later", this, change(1)),
                             button("Remove", this, change(0))})});
    buttons->setContentsMargins(8, 4, 8, 0);
    buttons->layout()->setSpacing(4);
    return buttons;
}

QWidget* FigureWindow::makeExportButtons() {
    const auto copy = [this] {
        const auto work = [workspace = studio_.document.workspace(), sources = studio_.pool.sources(),
                           materials = materials_](const Progress& progress) {
            Composer composer(sources, *materials, progress);
            return imageOf(composer.pageOf(workspace), progress);
        };
        copying_.start(
            work,
            [this](const QImage& image) {
                QApplication::clipboard()->setImage(image);
                size_->setText("Copied");
            },
            [this](const Error& error) { notice_->display(error); });
    };
    const auto save = [this] {
        askWhereToSave(this, "Export the figure",
                       "PDF (*.pdf);;SVG (*.svg);;PNG (*.png);;GeoTIFF of its first map (*.tif)",
                       [this](const QString& file) { exports_.save(file, true); });
    };
    const auto launch = [this] { Q_EMIT studio_.wantsJob({"render", {}, {{"output", "figure.pdf"}}}); };
    QWidget* bar = sideBySide({size_, nullptr, exports_.makeProgress(), button("Copy", this, copy),
                               button("Run on…", this, launch), button("Export…", this, save)});
    bar->setContentsMargins(8, 4, 8, 4);
    connect(&exports_, &Exports::ended, this,
            [this](const QString& message, const std::optional<Error>& error) {
                notice_->display(error);
                size_->setText(message);
            });
    return bar;
}

void FigureWindow::add(const Panel& panel) {
    show();
    raise();
    if (studio_.document.workspace().sources.empty())
        return notice_->display(Error("there is nothing to draw", "open a file first"));
    if (list_->count() == mostPanels) return notice_->display(Error("a page has at most 26 panels"));
    studio_.document.edit([&](Workspace& workspace) {
        workspace.page.panels.push_back(panel);
        if (workspace.page.panels.size() == 2)
            workspace.page.columns = std::max(workspace.page.columns, workspace.page.widthMm > 120 ? 2 : 1);
    });
    list_->setCurrentRow(list_->count() - 1);
}

void FigureWindow::setVisible(bool visible) {
    if (visible && !testAttribute(Qt::WA_Resized)) resize(parentWidget()->size());
    QWidget::setVisible(visible);
    if (visible) follow();
}

void FigureWindow::follow() {
    const Workspace& workspace = studio_.document.workspace();
    {
        const QSignalBlocker quiet(list_);
        const int row = std::max(list_->currentRow(), 0);
        list_->clear();
        for (size_t n = 0; n < workspace.page.panels.size(); ++n) list_->addItem(entryOf(workspace, n));
        list_->setCurrentRow(std::min(row, list_->count() - 1));
    }
    pageForm_->refresh();
    followPanel();
    drawing_.cancel();
    patience_.start();
}

void FigureWindow::followPanel() {
    const int row = list_->currentRow();
    const Workspace& workspace = studio_.document.workspace();
    const Panel panel = row >= 0 ? workspace.page.panels[row] : Panel();
    const std::tuple key(row, panel.kind, panel.source, panel.analysis, studio_.pool.sources(),
                         workspace.analyses.size());
    if (std::exchange(formKey_, key) != key || !panelForm_) {
        if (panelForm_) std::exchange(panelForm_, nullptr)->retire();
        if (row >= 0) formHolder_->layout()->addWidget(panelForm_ = makePanelForm(studio_, row));
    }
    if (panelForm_) panelForm_->refresh();
}

void FigureWindow::draw() {
    if (!isVisible()) return;
    // During playback, one that is under way is finished first.
    if (drawing_.isRunning()) return patience_.start();
    const auto work = [workspace = studio_.document.workspace(), sources = studio_.pool.sources(),
                       materials = materials_,
                       room = (QSizeF(sheet_->size()) - QSizeF(24, 24)) *
                              devicePixelRatioF()](const Progress& progress) {
        if (workspace.page.panels.empty())
            throw Error("the page has no panels yet",
                        "add a map or the view here, or a result with its button Add to figure");
        Composer composer(sources, *materials, progress);
        const PagePainter page = composer.pageOf(workspace);
        const QSizeF mm = page.sizePt() / pointsPerMm;
        const QSize pixels = (mm * workspace.page.dpi / 25.4).toSize();
        return Preview{page.image(mm.scaled(room, Qt::KeepAspectRatio).toSize().expandedTo({1, 1}), progress),
                       QString("%1 × %2 mm, %3 × %4 pixels")
                           .arg(qRound(mm.width()))
                           .arg(qRound(mm.height()))
                           .arg(pixels.width())
                           .arg(pixels.height())};
    };
    const auto display = [this](const Preview& preview, const std::optional<Error>& error) {
        picture_ = preview.picture;
        size_->setText(preview.size);
        notice_->display(error);
        sheet_->update();
    };
    drawing_.start(
        work, [display](const Preview& preview) { display(preview, std::nullopt); },
        [display](const Error& error) { display({}, error); });
}

void FigureWindow::paintPreview() {
    QPainter painter(sheet_);
    painter.fillRect(sheet_->rect(), QColor(0x70757b));
    if (picture_.isNull()) return;
    QRectF area({}, QSizeF(picture_.size()) / devicePixelRatioF());
    area.moveTopLeft(
        QPoint(qRound((sheet_->width() - area.width()) / 2), qRound((sheet_->height() - area.height()) / 2)));
    // What is transparent shows a pattern.
    painter.fillRect(area, Qt::white);
    painter.fillRect(area, QBrush(QColor(0xc8ccd0), Qt::DiagCrossPattern));
    painter.drawImage(area, picture_);
}

bool FigureWindow::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) patience_.start();
    if (event->type() == QEvent::Paint) paintPreview();
    return false;
}

}  // namespace fluxscope
