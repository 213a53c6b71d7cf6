#include "app/window/analysis/result_view.h"

#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QSplitter>
#include <QTableView>

#include "app/window/analysis/result_map.h"
#include "app/window/analysis/result_plot.h"
#include "app/window/analysis/result_table.h"
#include "app/window/widgets/layouts.h"
#include "data/core/text.h"

namespace fluxscope {

ResultView::ResultView(Studio& studio)
    : studio_(studio),
      plot_(new ResultPlot([&studio](double months) { studio.goTo(months); })),
      map_(new ResultMap),
      model_(new ResultTable(this)),
      table_(new QTableView),
      text_(new QPlainTextEdit),
      notes_(mutedLabel()) {
    notes_->setObjectName("notes");
    notes_->setContentsMargins(8, 2, 8, 2);
    notes_->setAlignment(Qt::AlignTop);
    notes_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    table_->setModel(model_);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    table_->horizontalHeader()->setResizeContentsPrecision(50);
    table_->setFrameShape(QFrame::NoFrame);
    text_->setReadOnly(true);
    text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));

    auto* views = new QSplitter;
    for (QWidget* view : std::initializer_list<QWidget*>{map_, plot_, table_, text_}) views->addWidget(view);
    views->setSizes({1000, 1000, 1000, 1000});
    QScrollArea* notes = scrolling(notes_);
    notes->setFixedHeight(2 * fontMetrics().lineSpacing() + 6);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(views, 1);
    layout->addWidget(notes);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&studio.document, &Document::timeMoved, this, &ResultView::followTime);
}

void ResultView::display(std::shared_ptr<const Result> result, Calendar calendar) {
    model_->setTable(result ? &result->table : nullptr);
    result_ = std::move(result);
    calendar_ = calendar;
    const bool isText = result_ && result_->table.columns.empty();
    notes_->setText(result_ ? QString::fromStdString(join(result_->notes, " ")) : "");
    text_->setPlainText(isText ? QString::fromStdString(result_->text) : "");
    text_->setVisible(isText);
    table_->setVisible(!isText);
    table_->resizeColumnsToContents();
    draw();
}

void ResultView::draw() {
    plot_->setVisible(plot_->display(result_.get(), calendar_, studio_.scene().dark));
    map_->display(result_ ? result_->maps : std::vector<FieldPtr>(), studio_.scene().dark,
                  studio_.monthsNow());
    map_->setVisible(result_ && !result_->maps.empty());
    followTime();
}

std::vector<Panel> ResultView::panels() const {
    std::vector<Panel> panels;
    if (!map_->isHidden()) panels.push_back(map_->panel());
    if (!plot_->isHidden())
        panels.push_back(
            {.kind = result_->plot.kind == Plot::Kind::Paths ? Panel::Kind::Map : Panel::Kind::Plot});
    return panels;
}

void ResultView::followTime() {
    if (!isVisible()) return;
    const std::optional<double> months = studio_.monthsNow();
    plot_->markTime(months);
    map_->showTime(months);
    if (!result_ || result_->plot.kind != Plot::Kind::Paths)
        return studio_.setMarks(result_ ? result_->outlines : std::vector<Path>());
    // Where the timeline is not within their run, the whole trails are shown.
    std::vector<Path> trails = trailsOf(result_->table, calendar_, months);
    if (std::ranges::all_of(trails, [](const Path& trail) { return trail.size() < 2; }))
        trails = trailsOf(result_->table, calendar_, std::nullopt);
    studio_.setMarks(std::move(trails));
}

void ResultView::showEvent(QShowEvent* /*event*/) { followTime(); }

void ResultView::changeEvent(QEvent* event) {
    // Later, when the plot has the new colours too.
    if (event->type() == QEvent::PaletteChange) QTimer::singleShot(0, this, &ResultView::draw);
}

}  // namespace fluxscope
