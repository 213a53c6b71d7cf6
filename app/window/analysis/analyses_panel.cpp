#include <QMessageBox>
#include <QTabWidget>

#include "app/window/analysis/analysis_tab.h"
#include "app/window/panels/panels.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

class AnalysesPanel : public QTabWidget {
public:
    explicit AnalysesPanel(Studio& studio) : studio_(studio) {
        setObjectName("analyses");
        setDocumentMode(true);
        setTabsClosable(true);
        hide();
        connect(&studio, &Studio::changed, this, &AnalysesPanel::follow);
        connect(this, &QTabWidget::currentChanged, &studio, &Studio::selectAnalysis);
        connect(this, &QTabWidget::tabCloseRequested, this, [this](int index) {
            const bool isInFigure =
                std::ranges::count(studio_.document.workspace().page.panels, index, &Panel::analysis) > 0;
            if (isInFigure &&
                QMessageBox::question(this, "Fluxscope",
                                      "The figure shows this analysis. Close it, and remove its panels?") !=
                    QMessageBox::Yes)
                return;
            studio_.document.edit([index](Workspace& workspace) { removeAnalysis(workspace, index); });
        });
    }

private:
    // Tabs at both ends whose analyses are unchanged keep their results.
    void follow() {
        const std::vector<Analysis>& wanted = studio_.document.workspace().analyses;
        const bool isEditInPlace =
            std::ranges::equal(shown_, wanted, {}, &Analysis::operation, &Analysis::operation);
        if (!isEditInPlace) {
            const int same = static_cast<int>(std::ranges::mismatch(shown_, wanted).in1 - shown_.begin());
            const int sameAtEnd = static_cast<int>(
                std::mismatch(shown_.rbegin(), shown_.rend() - same, wanted.rbegin(), wanted.rend() - same)
                    .first -
                shown_.rbegin());
            for (int index = count() - sameAtEnd - 1; index >= same; --index) delete widget(index);
            for (int index = same; index < std::ssize(wanted) - sameAtEnd; ++index)
                setCurrentIndex(insertTab(index, new AnalysisTab(studio_, index), ""));
        }
        shown_ = wanted;
        for (int index = 0; index < count(); ++index) {
            static_cast<AnalysisTab*>(widget(index))->follow(index);
            QString subject;
            for (const char* key : {"var", "region", "at", "from", "isobath"}) {
                const auto value = wanted[index].arguments.find(key);
                if (value != wanted[index].arguments.end())
                    subject += (subject.isEmpty() ? ": " : "  ") +
                               fontMetrics().elidedText(
                                   QString::fromStdString(value->second).section('\n', 0, 0).section('/', -1),
                                   Qt::ElideRight, 130);
            }
            setTabText(index, (columnTitle(wanted[index].operation) + subject).replace('&', "&&"));
        }
        studio_.selectAnalysis(currentIndex());
        if (count() == 0) studio_.setMarks({});
        setVisible(count() > 0);
    }

    Studio& studio_;
    std::vector<Analysis> shown_;
};

}  // namespace

QWidget* makeAnalysesPanel(Studio& studio) { return new AnalysesPanel(studio); }

}  // namespace fluxscope
