#include "app/output/export.h"

#include "data/core/text.h"
#include "render/figure/film_file.h"
#include "render/figure/page_file.h"
#include "render/scene/timeline.h"

namespace fluxscope {
namespace {

FrameRequest requestFor(QSize size, double pixelRatio, const Progress& progress) {
    if (1.0 * size.width() * size.height() > 7e7)
        throw Error("a picture of the view may have at most 70 million pixels", "give a smaller size");
    // Words and lines grow with a large picture, and shrink where they would crowd a small one.
    const double share = std::min(size.width() / 1280.0, size.height() / 720.0);
    return {.size = size,
            .pixelRatio = pixelRatio > 0 ? pixelRatio : std::max(share, std::clamp(2 * share, 0.6, 1.0)),
            .stop = progress.stop};
}

// As a film shows it: in the film's shape, with nothing to see through, and with a date on what moves.
Page pageForFilm(Page page, const Film& film, QSize size, int frame) {
    page.heightMm = page.widthMm * size.height() / size.width();
    page.transparent = false;
    for (Panel& panel : page.panels) {
        if (film.dateStamp && panel.time.empty() && !panel.title.empty() && !contains(panel.title, "{}"))
            panel.title += "  {}";
        if (panel.map.projection == "orthographic" && film.orbitDegrees != 0)
            panel.map.centralLon = wrapLongitude(panel.map.centralLon.value_or(0) -
                                                 film.orbitDegrees * frame / film.frameCount());
    }
    return page;
}

void exportFilm(const Export& job, Composer& composer, const Progress& progress) {
    const Film& film = job.workspace.film;
    const QSize size = encodableSize(job.file, {film.width, film.height});
    if (size != QSize(film.width, film.height))
        composer.note("H.264 needs even sides, so the film is " + numberText(size.width()) + " × " +
                      numberText(size.height()) + ".");
    if (film.frameCount() > 100'000) throw Error("a film may have at most 100,000 frames", "make it shorter");
    const Range steps = stepsOfFilm(job.workspace, job.sources);
    const Scene& scene = job.workspace.scene;
    const LonLat middle = middleOf(scene, job.sources);
    const auto orbits = [&](const Panel& panel) {
        return panel.kind == Panel::Kind::View ? !panel.scene && scene.view != ViewKind::Map
                                               : panel.map.projection == "orthographic";
    };
    if (film.orbitDegrees != 0 && (film.showsPage ? std::ranges::none_of(job.workspace.page.panels, orbits)
                                                  : scene.view == ViewKind::Map))
        throw Error("nothing in this film can be orbited",
                    "show the globe, the 3D box or an orthographic map, or give no orbit");
    const auto workspaceAt = [&](int frame) {
        Workspace workspace = job.workspace;
        workspace.scene = sceneOfFrame(scene, film, steps, frame, middle);
        workspace.page = pageForFilm(workspace.page, film, size, frame);
        return workspace;
    };
    // The scales of a page are chosen once, from frames all through the film.
    std::vector<Samples> samples(job.workspace.page.panels.size());
    for (int k = 0; k < 7 && film.showsPage; ++k) {
        for (size_t n = 0; const DrawingPtr& drawing :
                           composer.drawingsOf(workspaceAt(k * (film.frameCount() - 1) / 6), true))
            samples[n++].add(drawing->samples);
    }
    FrameRequest request = requestFor(size, 0, progress);
    request.hasDate = film.dateStamp;
    const auto draw = [&](int frame) {
        const Workspace workspace = workspaceAt(frame);
        return film.showsPage ? PagePainter(workspace.page, composer.drawingsOf(workspace, true), samples)
                                    .image(size, {progress.stop})
                              : composer.draw(sceneOf(workspace), request).image;
    };
    saveFilm({job.file, size, film.framesPerSecond, film.frameCount(), job.origin}, draw, progress);
}

}  // namespace

Range stepsOfFilm(const Workspace& workspace, std::span<const SourcePtr> sources) {
    const Film& film = workspace.film;
    const FieldPtr timeline = timelineOf(workspace, sources);
    const double last = timeline ? timeline->info().stepCount() - 1 : 0;
    if (film.steps && last > 0 && std::max(film.steps->low, film.steps->high) > last)
        throw Error("the film runs past the last step, which is " + numberText(last), "choose other steps");
    // With one step, the timeline only moves the particles and the keyframes on.
    return film.steps.value_or(Range{0, last > 0 ? last
                                        : film.keyframes.size() > 1
                                            ? film.keyframes.back().time
                                            : film.seconds * workspace.stepsPerSecond});
}

std::vector<std::string> runExport(const Export& job, const Progress& progress) {
    const PictureFormat format = pictureFormatOf(job.file);
    if (std::ranges::count(job.sources, nullptr) > 0)
        throw Error("a source is not open", "wait for it, or close it");
    for (const SourcePtr& source : job.sources) {
        std::error_code error;
        if (std::ranges::any_of(source->files, [&](const std::string& file) {
                return std::filesystem::equivalent(file, job.file, error);
            }))
            throw Error(job.file + " is a source itself", "choose another name");
    }
    Materials materials;
    Composer composer(job.sources, materials, progress);
    if (isFilm(format)) {
        exportFilm(job, composer, progress);
    } else if (job.isOfPage) {
        savePage(composer.pageOf(job.workspace), job.file, job.origin, progress);
    } else {
        savePng(
            composer.draw(sceneOf(job.workspace), requestFor(job.viewSize, job.pixelRatio, progress)).image,
            job.file, job.origin);
    }
    return composer.notes();
}

}  // namespace fluxscope
