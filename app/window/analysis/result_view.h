// A result: its plot, its maps, its table or text, and its notes.
#pragma once

#include <QWidget>

#include "app/window/model/studio.h"

class QLabel;
class QPlainTextEdit;
class QTableView;

namespace fluxscope {

class ResultMap;
class ResultPlot;
class ResultTable;

class ResultView : public QWidget {
public:
    explicit ResultView(Studio& studio);

    // `calendar` is that of its times. Null for none.
    void display(std::shared_ptr<const Result> result, Calendar calendar);

    // Of its map and its plot, where it shows them.
    std::vector<Panel> panels() const;

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void draw();
    // The mark in the plot, the map and the trails in the view follow the timeline.
    void followTime();

    Studio& studio_;
    std::shared_ptr<const Result> result_;
    Calendar calendar_ = Calendar::Standard;
    ResultPlot* plot_;
    ResultMap* map_;
    ResultTable* model_;
    QTableView* table_;
    QPlainTextEdit* text_;
    QLabel* notes_;
};

}  // namespace fluxscope
