// One analysis: the form that its operation declares, and its result. It runs again whenever either changes,
// unless it only writes a file.
#pragma once

#include <QTimer>
#include <QWidget>
#include <memory>
#include <optional>

#include "app/window/model/studio.h"
#include "app/window/model/task.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace fluxscope {

class Form;
class Notice;
class ResultView;

class AnalysisTab : public QWidget {
public:
    AnalysisTab(Studio& studio, int index);

    ~AnalysisTab() override { studio_.links.report(this, std::nullopt); }

    // Its analysis is now that one of the document's, and has the same operation.
    void follow(int index);

    // Null until it shows the result of what its form says.
    const Result* result() const {
        return running_.isRunning() || shown_ != wanted() ? nullptr : result_.get();
    }

protected:
    void showEvent(QShowEvent* event) override;

private:
    const Analysis& analysis() const { return studio_.document.workspace().analyses[index_]; }
    QWidget* makeButtons();
    // With the cursor's place and the timeline's step, if it follows them.
    Invocation wanted() const;
    // The result stays until the next is there, and a run that is under way is finished first.
    void catchUp();
    void run();
    void display(const std::shared_ptr<const Result>& result, const std::optional<Error>& error);
    void showProgress();
    void exportTo(const QString& file, bool opens);
    void addToFigure();
    void addAsVariables();

    Studio& studio_;
    int index_;
    const Operation& operation_;
    Invocation stated_;   // by the document
    Invocation started_;  // of the last run
    Invocation shown_;    // of the result
    std::vector<SourcePtr> sources_;
    SourcePtr source_;
    std::optional<LonLat> cursor_;
    std::shared_ptr<const Result> result_;
    Recovery awaits_ = Recovery::None;  // before it runs again
    Task running_;
    Task saving_;
    QTimer progressTimer_;
    QTimer patience_;  // with a run that a drag has made stale

    QWidget* formHolder_;
    Form* form_ = nullptr;
    Notice* notice_;
    QLabel* headline_;
    QProgressBar* progress_;
    QPushButton* followsCursor_;
    QPushButton* followsTime_;
    QWidget* busy_ = nullptr;
    QWidget* actions_ = nullptr;
    ResultView* view_;
};

}  // namespace fluxscope
