// One analysis: the form that its operation declares, and its result. It runs again whenever either changes,
// unless it writes a file.
#pragma once

#include <QTimer>
#include <QWidget>
#include <memory>
#include <optional>

#include "app/window/model/studio.h"
#include "app/window/model/task.h"

class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QTableView;

namespace fluxscope {

class Form;
class Notice;
class ResultPlot;
class ResultTable;

class AnalysisTab : public QWidget {
public:
    AnalysisTab(Studio& studio, int index);

    ~AnalysisTab() override { studio_.links.report(this, std::nullopt); }

    // Its analysis is now that one of the document's, and has the same operation.
    void follow(int index);

protected:
    void changeEvent(QEvent* event) override;

private:
    const Analysis& analysis() const { return studio_.document.workspace().analyses[index_]; }
    Form* makeForm();
    QWidget* makeButtons();
    bool writesFile() const;
    void run();
    void display(const std::shared_ptr<const Result>& result, const std::optional<Error>& error);
    void plot();
    void exportTo(const QString& file);

    Studio& studio_;
    int index_;
    Invocation invocation_;  // of the result, or of the run under way
    SourcePtr source_;
    std::shared_ptr<const Result> result_;
    Recovery awaits_ = Recovery::None;  // before it runs again
    Task running_;
    Task saving_;
    QTimer progressTimer_;

    QWidget* formHolder_;
    Form* form_ = nullptr;
    Notice* notice_;
    QLabel* headline_;
    QLabel* notes_;
    QProgressBar* progress_;
    QWidget* busy_ = nullptr;
    QWidget* actions_ = nullptr;
    ResultPlot* plot_;
    ResultTable* model_;
    QTableView* table_;
    QPlainTextEdit* text_;
};

}  // namespace fluxscope
