#include "app/window/figure/exports.h"

#include <QProgressBar>
#include <QPushButton>

#include "app/output/export.h"
#include "app/output/products.h"
#include "app/window/widgets/layouts.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

// A first look at a source may have only some of its steps.
std::vector<SourcePtr> whole(std::vector<SourcePtr> sources, const Progress& progress) {
    for (SourcePtr& source : sources)
        source = source && source->isProvisional ? openSource(source->spec, {progress.stop}) : source;
    return sources;
}

}  // namespace

Exports::Exports(Studio& studio) : studio_(studio) {
    connect(&ticks_, &QTimer::timeout, this, &Exports::advanced);
}

void Exports::save(const QString& file, bool isOfPage) {
    // The view has at least twice the screen's resolution, for print.
    const FrameRequest& view = studio_.viewRequest();
    const double ratio = std::max(view.pixelRatio, 2.0);
    Export job = {studio_.document.workspace(),
                  studio_.pool.sources(),
                  file.toStdString(),
                  "Saved from the window",
                  isOfPage,
                  view.size * (ratio / view.pixelRatio),
                  ratio};
    job.workspace.scene.outlines = studio_.marks();
    enqueue(file, [job](const Progress& progress) mutable {
        job.sources = whole(job.sources, progress);
        return spreadOf(job, progress).whole(progress).notes;
    });
}

void Exports::publish(const Invocation& invocation) {
    const std::string folder = invocation.arguments.at("output");
    enqueue(QString::fromStdString(folder), [=, workspace = studio_.document.workspace(),
                                             sources = studio_.pool.sources()](const Progress& progress) {
        const std::vector<SourcePtr> open = whole(sources, progress);
        return fluxscope::publish(siteOf(workspace, open, Arguments::of(invocation), progress), folder,
                                  progress);
    });
}

void Exports::runAndOpen(const Invocation& invocation) {
    const std::string output = invocation.arguments.at("output");
    enqueue(QString::fromStdString(output), [=, studio = &studio_](const Progress& progress) {
        const Result result = runOperation(invocation, openSourceOf(invocation, {progress.stop}), progress);
        QMetaObject::invokeMethod(studio, [=] { Q_EMIT studio->wantsOpened(output); });
        return result.notes;
    });
}

void Exports::enqueue(const QString& file, Work work) {
    queue_.emplace_back(file, std::move(work));
    if (queue_.size() == 1) startFirst();
}

void Exports::startFirst() {
    queue_.empty() ? ticks_.stop() : ticks_.start(100);
    if (!queue_.empty()) {
        task_.start(
            queue_[0].second,
            [this](const std::vector<std::string>& notes) {
                endFirst("Saved " + queue_[0].first + ". " + QString::fromStdString(join(notes, " ")),
                         std::nullopt);
            },
            [this](const Error& error) { endFirst("", error); });
    }
    Q_EMIT advanced();
}

void Exports::endFirst(const QString& message, const std::optional<Error>& error) {
    task_.cancel();
    queue_.pop_front();
    startFirst();
    Q_EMIT ended(message, error);
}

QWidget* Exports::makeProgress() {
    auto* bar = new QProgressBar;
    bar->setFixedWidth(140);
    QWidget* both = sideBySide({bar, button("Cancel export", this, [this] {
                                    if (isBusy()) endFirst("The export was cancelled.", std::nullopt);
                                })});
    both->hide();
    connect(this, &Exports::advanced, both, [=, this] {
        both->setVisible(isBusy());
        bar->setValue(qRound(100 * task_.fractionDone()));
    });
    return both;
}

}  // namespace fluxscope
