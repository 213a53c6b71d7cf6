#include <QTabWidget>

#include "app/window/panels/analysis_tab.h"
#include "app/window/panels/panels.h"
#include "app/window/widgets/result_table.h"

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
        connect(this, &QTabWidget::tabCloseRequested, this, [this](int index) {
            studio_.document.edit([index](Workspace& workspace) {
                workspace.analyses.erase(workspace.analyses.begin() + index);
            });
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
            for (const char* key : {"var", "region", "at", "from"}) {
                const auto value = wanted[index].arguments.find(key);
                if (value != wanted[index].arguments.end())
                    subject += (subject.isEmpty() ? ": " : "  ") + QString::fromStdString(value->second);
            }
            setTabText(index, (columnTitle(wanted[index].operation) + subject).replace('&', "&&"));
        }
        setVisible(count() > 0);
    }

    Studio& studio_;
    std::vector<Analysis> shown_;
};

}  // namespace

QWidget* makeAnalysesPanel(Studio& studio) { return new AnalysesPanel(studio); }

}  // namespace fluxscope
