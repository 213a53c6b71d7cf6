#include <QHeaderView>
#include <QMenu>
#include <QTreeWidget>
#include <filesystem>

#include "app/window/model/edits.h"
#include "app/window/panels/panels.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "app/workspace/workspace_paths.h"
#include "data/core/text.h"
#include "data/library/overview.h"
#include "data/remote/address.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

QString describe(const FieldInfo& field) {
    QStringList lines = {titleOf(field),
                         QString("%1 × %2 cells, %3, %4")
                             .arg(field.grid->nx())
                             .arg(field.grid->ny())
                             .arg(QString::fromStdString(counted(field.levelCount(), "level")),
                                  QString::fromStdString(counted(field.stepCount(), "step")))};
    for (const std::string& assumption : remarksOn(field)) lines << QString::fromStdString(assumption);
    return lines.join('\n');
}

class SourcesPanel : public QTreeWidget {
public:
    explicit SourcesPanel(Studio& studio) : studio_(studio) {
        setObjectName("sources");
        setColumnCount(2);
        setHeaderHidden(true);
        setFrameShape(QFrame::NoFrame);
        setIndentation(12);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        header()->setDefaultSectionSize(20);
        header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
        setContextMenuPolicy(Qt::CustomContextMenu);
        connect(&studio.pool, &SourcePool::changed, this, &SourcesPanel::rebuild);
        connect(this, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
            if (item->data(1, Qt::UserRole).toBool())
                return addLibraryAnalysis(studio_, "series", item->text(0).toStdString());
            showOnly(subjectOf(item));
        });
        connect(this, &QWidget::customContextMenuRequested, this, &SourcesPanel::offerMenu);
    }

private:
    // The variable is empty for a source's own row.
    Subject subjectOf(QTreeWidgetItem* item) const {
        return {indexOfTopLevelItem(item->parent() ? item->parent() : item),
                item->data(0, Qt::UserRole).toString().toStdString()};
    }

    void showOnly(const Subject& subject) {
        if (subject.variable.empty()) return;
        studio_.document.edit([&](Workspace& workspace) {
            showVariable(workspace, *studio_.pool.source(subject.source), subject);
        });
        studio_.selectLayer(0);
    }

    void rebuild() {
        clear();
        for (int index = 0; const SourceSpec& spec : studio_.document.workspace().sources) {
            auto* top = new QTreeWidgetItem(this, {sourceName(spec)});
            top->setFirstColumnSpanned(true);
            top->setToolTip(0, plainTip(QString::fromStdString(
                                   spec.paths.empty() ? "" : withoutSecrets(spec.paths.front()))));
            const auto addRow = [&](const std::string& name, const QString& detail, const QString& tip) {
                auto* item = new QTreeWidgetItem(top, {QString::fromStdString(name), detail});
                item->setForeground(1, palette().placeholderText());
                for (const int column : {0, 1}) item->setToolTip(column, plainTip(tip));
                return item;
            };
            if (const SourcePtr source = studio_.pool.source(index)) {
                for (const FieldPtr& field : source->fields) {
                    const FieldInfo& info = field->info();
                    addRow(info.name, typesetUnits(info.units), describe(info))
                        ->setData(0, Qt::UserRole, QString::fromStdString(info.name));
                }
                for (const Overview::Observed& each :
                     source->library ? source->library->variables : std::vector<Overview::Observed>())
                    addRow(each.name, typesetUnits(each.units),
                           QString::fromStdString(counted(each.count, "value")))
                        ->setData(1, Qt::UserRole, true);
                for (const SkippedVariable& skipped : source->skipped) {
                    QTreeWidgetItem* item =
                        addRow(skipped.name, skipped.fault.questions.empty() ? "skipped" : "needs metadata",
                               QString::fromStdString(skipped.fault.what()));
                    item->setForeground(0, palette().placeholderText());
                    item->setData(0, Qt::UserRole, QString::fromStdString(skipped.name));
                }
            } else {
                const std::optional<Error> error = studio_.pool.error(index);
                addRow(error ? "cannot be opened" : "opening…", "", error ? error->what() : "");
            }
            top->setExpanded(true);
            ++index;
        }
    }

    void offerMenu(QPoint at) {
        QTreeWidgetItem* item = itemAt(at);
        if (!item) return;
        const Subject subject = subjectOf(item);
        const std::string name = item->parent() ? item->text(0).toStdString() : "";
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        if (!subject.variable.empty() && !studio_.pool.source(subject.source)->library) {
            menu->addAction("Show", this, [=, this] { showOnly(subject); });
            for (const Layer::Kind kind : {Layer::Kind::Volume, Layer::Kind::Slice, Layer::Kind::Isosurface,
                                           Layer::Kind::FluxParticles}) {
                menu->addAction("Add as " + kindName(kind).toLower(), this,
                                [=, this] { addLayer(studio_, kind, subject); });
            }
            menu->addSeparator();
        }
        menu->addAction("Metadata…", this, [=, this] { editMetadata(studio_, subject.source, name, this); });
        menu->addAction("Locate…", this, [=, this] { locateSource(studio_, subject.source, this); });
        menu->addAction("Close source", this, [=, this] {
            studio_.document.edit([&](Workspace& workspace) { removeSource(workspace, subject.source); });
        });
        menu->popup(viewport()->mapToGlobal(at));
    }

    Studio& studio_;
};

}  // namespace

QWidget* makeSourcesPanel(Studio& studio) { return new SourcesPanel(studio); }

void locateSource(Studio& studio, int source, QWidget* parent) {
    const SourceSpec old = studio.document.workspace().sources.at(source);
    const std::string first = old.paths.empty() ? "" : old.paths[0];
    const bool isFolder =
        first.ends_with(".zarr") || (!std::filesystem::path(first).has_extension() && !contains(first, "*"));
    askWhatToOpen(parent, isFolder,
                  [&studio, source, old](const QStringList& chosen) {
                      std::vector<std::string> paths;
                      for (const QString& path : chosen) paths.push_back(path.toStdString());
                      studio.document.edit([&](Workspace& workspace) {
                          if (source < std::ssize(workspace.sources) && workspace.sources[source] == old &&
                              !paths.empty())
                              relocate(workspace, source, paths);
                      });
                  },
                  {});
}

std::vector<std::string> remarksOn(const FieldInfo& field) {
    constexpr size_t mostGaps = 3;
    std::vector<std::string> remarks = field.assumptions;
    const std::vector<Interval> gaps = field.time ? timeGaps(*field.time) : std::vector<Interval>();
    for (size_t n = 0; n < std::min(gaps.size(), mostGaps); ++n) {
        remarks.push_back("It has no steps from " + timeText(*field.time, gaps[n].begin) + " to " +
                          timeText(*field.time, gaps[n].end) + ".");
    }
    if (gaps.size() > mostGaps)
        remarks.push_back("It has " + counted(gaps.size() - mostGaps, "more gap") + ".");
    return remarks;
}

QString sourceName(const SourceSpec& spec) {
    if (spec.paths.empty()) return "No files";
    if (isAddress(spec.paths.front())) {
        const Address first(spec.paths.front());
        const QString name = QString::fromStdString((spec.paths.size() == 1 ? first : first.parent()).name());
        return name + (spec.paths.size() == 1 ? "" : QString(" (%1 files)").arg(spec.paths.size())) + " on " +
               QString::fromStdString(first.host);
    }
    const std::filesystem::path first = spec.paths.front();
    if (spec.paths.size() == 1 && first.has_filename()) return QString::fromStdString(first.filename());
    const QString folder = QString::fromStdString(first.parent_path().filename());
    return spec.paths.size() == 1 ? folder : folder + QString(" (%1 files)").arg(spec.paths.size());
}

std::vector<std::string> variableNames(const Studio& studio, int source) {
    std::vector<std::string> names;
    if (const SourcePtr open = studio.pool.source(source)) {
        for (const FieldPtr& field : open->fields) names.push_back(field->info().name);
    }
    return names;
}

}  // namespace fluxscope
