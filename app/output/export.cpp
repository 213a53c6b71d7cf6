#include "app/output/export.h"

#include "data/core/text.h"
#include "data/ssh/wire.h"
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

// Draws any frame of a film, each as it is in the whole.
class FilmMaker {
public:
    FilmMaker(Export job, const Progress& progress)
        : job_(std::move(job)), progress_{progress.stop}, composer_(job_.sources, materials_, progress_) {
        const Scene& scene = job_.workspace.scene;
        if (file_.size != QSize(film_.width, film_.height))
            composer_.note("H.264 needs even sides, so the film is " + numberText(file_.size.width()) +
                           " × " + numberText(file_.size.height()) + ".");
        if (file_.frameCount > 100'000)
            throw Error("a film may have at most 100,000 frames", "make it shorter");
        const auto orbits = [&](const Panel& panel) {
            return panel.kind == Panel::Kind::View ? !panel.scene && scene.view != ViewKind::Map
                                                   : panel.map.projection == "orthographic";
        };
        if (film_.orbitDegrees != 0 &&
            (film_.showsPage ? std::ranges::none_of(job_.workspace.page.panels, orbits)
                             : scene.view == ViewKind::Map))
            throw Error("nothing in this film can be orbited",
                        "show the globe, the 3D box or an orthographic map, or give no orbit");
    }

    QImage draw(int frame) {
        const Workspace workspace = workspaceAt(frame);
        if (film_.showsPage)
            return PagePainter(workspace.page, composer_.drawingsOf(workspace, true), samples())
                .image(file_.size, progress_);
        FrameRequest request = requestFor(file_.size, 0, progress_);
        request.hasDate = film_.dateStamp;
        return composer_.draw(sceneOf(workspace), request).image;
    }

    const FilmFile& file() const { return file_; }
    Composer& composer() { return composer_; }

private:
    Workspace workspaceAt(int frame) const {
        Workspace workspace = job_.workspace;
        workspace.scene = sceneOfFrame(workspace.scene, film_, steps_, frame, middle_);
        workspace.page = pageForFilm(workspace.page, film_, file_.size, frame);
        return workspace;
    }

    // The scales of a page are chosen once, from frames all through the film.
    const std::vector<Samples>& samples() {
        if (!samples_.empty()) return samples_;
        samples_.resize(job_.workspace.page.panels.size());
        for (int k = 0; k < 7; ++k) {
            for (size_t n = 0; const DrawingPtr& drawing :
                               composer_.drawingsOf(workspaceAt(k * (file_.frameCount - 1) / 6), true))
                samples_[n++].add(drawing->samples);
        }
        return samples_;
    }

    Export job_;
    Progress progress_;
    Materials materials_;
    Composer composer_;
    Film film_ = job_.workspace.film;
    Range steps_ = stepsOfFilm(job_.workspace, job_.sources);
    LonLat middle_ = middleOf(job_.workspace.scene, job_.sources);
    std::vector<Samples> samples_;
    FilmFile file_ = {job_.file, encodableSize(job_.file, {film_.width, film_.height}), film_.framesPerSecond,
                      film_.frameCount(), job_.origin};
};

// Its pieces are its frames, without loss, so that the merge encodes just what one process would.
Spread spreadFilm(const Export& job, const Progress& progress) {
    const auto maker = std::make_shared<FilmMaker>(job, progress);
    const auto save = [maker](const std::function<QImage(int)>& frameAt, const Progress& own) {
        saveFilm(maker->file(), frameAt, own);
        return Result{.notes = maker->composer().notes()};
    };
    const auto run = [maker](int frame, const Progress&) {
        const QImage image = maker->draw(frame);
        return Message{
            packSamples(std::as_bytes(std::span(image.constBits(), image.sizeInBytes())), sizeof(QRgb)),
            maker->composer().notes()};
    };
    const auto merge = [=](const PieceAt& at, const Progress& own) {
        const auto unpack = [&](int frame) {
            const Message piece = at(frame);
            QImage image = blankImage(maker->file().size, QImage::Format_RGB32);
            unpackSamples(bytesIn(piece[0]), sizeof(QRgb),
                          std::as_writable_bytes(std::span(image.bits(), image.sizeInBytes())));
            for (const Message& note : piece[1]) maker->composer().note(note);
            return image;
        };
        return save(unpack, own);
    };
    return {.pieceCount = maker->file().frameCount,
            .run = run,
            .merge = merge,
            .whole = std::bind_front(save, std::bind_front(&FilmMaker::draw, maker))};
}

Result savePicture(const Export& job, const Progress& progress) {
    Materials materials;
    Composer composer(job.sources, materials, progress);
    if (job.isOfPage)
        savePage(composer.pageOf(job.workspace), job.file, job.origin, progress);
    else
        savePng(
            composer.draw(sceneOf(job.workspace), requestFor(job.viewSize, job.pixelRatio, progress)).image,
            job.file, job.origin);
    return {.notes = composer.notes()};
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

Spread spreadOf(const Export& job, const Progress& progress) {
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
    return isFilm(format) ? spreadFilm(job, progress) : Spread{.whole = std::bind_front(savePicture, job)};
}

}  // namespace fluxscope
