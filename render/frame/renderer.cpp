#include "render/frame/renderer.h"

#include <QElapsedTimer>
#include <QPainter>
#include <algorithm>

#include "data/core/memory.h"
#include "data/core/text.h"
#include "render/frame/annotations.h"
#include "render/frame/cast.h"
#include "render/frame/pace.h"
#include "render/kernels/half_angle_pass.h"
#include "render/layers/scenery.h"
#include "render/opaque/opaque_pass.h"
#include "render/scene/labels.h"
#include "render/scene/palette.h"

namespace fluxscope {
namespace {

using Quality = FrameRequest::Quality;

// The rest of the memory budget is for the libraries, the frame's buffers, the volume on show and loads in
// progress.
size_t streamCacheBytes() {
    constexpr size_t librariesAndFrame = 420'000'000;
    const size_t budget = memoryBudget();
    return (budget - std::min(librariesAndFrame, budget / 4 * 3)) * 2 / 5;
}

// All that lives on one back end.
struct Engine {
    explicit Engine(BackendChoice chosen)
        : choice(std::move(chosen)),
          cast(choice.backend),
          particles(choice.backend),
          halfAngle(choice.backend) {}

    BackendChoice choice;
    Cast cast;
    ParticleStore particles;
    HalfAnglePass halfAngle;
};

// What is to be drawn, once the caches have been asked.
struct Gathering {
    std::vector<Contribution> layers;
    Scenery::Parts scenery;
};

void throwFirstError(const std::vector<LayerStatus>& statuses) {
    for (const LayerStatus& status : statuses) {
        if (status.error) throw Error(*status.error);
    }
}

// Layers with the same scale share one.
std::vector<Legend> legendsOf(const std::vector<Contribution>& layers) {
    std::vector<Legend> legends;
    for (const Contribution& layer : layers) {
        if (!layer.legend) continue;
        const auto scaleOf = [](const Legend& legend) {
            return std::tie(legend.title, legend.colourMap, legend.range);
        };
        const auto twin = std::ranges::find(legends, scaleOf(*layer.legend), scaleOf);
        if (twin == legends.end()) {
            legends.push_back(*layer.legend);
        } else if (!layer.legend->level.isEmpty()) {
            twin->level += (twin->level.isEmpty() ? "" : ", ") + layer.legend->level;
        }
    }
    return legends;
}

// Fills in all of the frame that is not the picture.
void report(Frame& frame, const std::vector<Contribution>& layers, std::span<const FieldPtr> fields) {
    double coarseness = 1;
    bool showsOtherDate = false;
    frame.isCoarse = false;
    frame.hasData = true;
    frame.particleCount = 0;
    for (size_t n = 0; n < layers.size(); ++n) {
        const Contribution& layer = layers[n];
        if (!fields[n]) continue;
        frame.layers[n] = layer.status;
        frame.hasData = frame.hasData && layer.isCurrent;
        showsOtherDate |= !layer.isCurrent && (layer.medium || !layer.drawables.empty());
        frame.particleCount += layer.particleCount;
        coarseness = std::max(coarseness, layer.coarseness);
        frame.isCoarse |= layer.coarseness >= 1.1 && !layer.isAsFineAsScreen;
    }
    const std::string share =
        "1/" + numberText(coarseness < 10 ? coarseness : std::round(coarseness), coarseness < 10 ? 2 : 6) +
        " resolution";
    frame.detail = showsOtherDate      ? "Loading: this is still the last picture"
                   : !frame.hasData    ? "Loading"
                   : frame.isCoarse    ? share
                   : coarseness >= 1.1 ? share + ", as fine as the screen"
                                       : "Full resolution";
}

}  // namespace

struct Renderer::State {
    explicit State(Options options)
        : cache(options.cacheBytes ? options.cacheBytes : streamCacheBytes(), std::move(options.onArrival)) {}

    Frame draw(const Scene& scene, std::span<const SourcePtr> sources, const FrameRequest& request);
    QImage paint(const Scene& scene, const Setting& setting, const Viewpoint& viewpoint,
                 const Gathering& gathering, const FrameRequest& request);

    OpaquePass opaque;
    bool isWarm = false;
    Scenery scenery;
    std::optional<Engine> engine;
    int timelineSteps = 0;
    std::vector<std::function<std::string(int)>> stepKeys;  // of the layers that follow the timeline
    Pace dragging{0.036};
    Pace playing{0.066};
    StreamCache cache;
};

Frame Renderer::State::draw(const Scene& scene, std::span<const SourcePtr> sources,
                            const FrameRequest& request) {
    stepKeys.clear();
    timelineSteps = 0;
    const bool waits = request.quality == Quality::Final;
    Frame frame = {.hasData = true, .isFinal = true, .backEnd = engine->choice.description};
    const std::vector<FieldPtr> fields = fieldsOf(scene, sources, frame.layers);
    if (waits) throwFirstError(frame.layers);
    if (std::ranges::count(fields, FieldPtr()) == std::ssize(fields)) {
        cache.want({});
        frame.image = QImage(request.size, QImage::Format_RGB32);
        if (!std::exchange(isWarm, true)) {
            // While a source opens, what its first picture would wait for: shaders, buffers and fonts.
            opaque.warmUp(request.size);
            const Setting box;
            QPainter painter(&frame.image);
            annotate({scene, box, Viewpoint(box, {}, request.size), nullptr, nullptr, {}, "0"}, request.size,
                     painter, fontFamily);
        }
        frame.image.fill(paletteFor(scene.dark).background);
        frame.image.setDevicePixelRatio(request.pixelRatio);
        return frame;
    }
    const Setting setting = settingOf(scene, fields);
    const auto viewpoint =
        std::make_shared<Viewpoint>(setting, scene.camera(), QSizeF(request.size) / request.pixelRatio);
    const FieldPtr timeline = timelineField(scene, sources);
    const auto deep = std::ranges::find_if(
        fields, [](const FieldPtr& field) { return field && field->info().levelCount() > 1; });
    const bool hasFloor = setting.view != ViewKind::Map && setting.deepestM > 0;

    Gathering gathering;
    do {
        Feed feed(cache, waits, request.quality == Quality::Playing);
        gathering = {engine->cast.gather(scene, sources, fields, setting,
                                         viewpoint->sight(request.pixelRatio), timeline.get(), feed),
                     scenery.draw(scene, setting,
                                  hasFloor ? sources[scene.layers[deep - fields.begin()].source] : nullptr,
                                  hasFloor ? *deep : nullptr, viewpoint->direction(scene.light),
                                  request.quality == Quality::Dragging, feed)};
        report(frame, gathering.layers, fields);
        frame.isFinal = feed.isComplete();
        frame.linkFault = feed.linkFault();
        feed.send();
        if (!waits) break;
        throwFirstError(frame.layers);
        cache.waitForWanted(request.stop);
    } while (!frame.isFinal);

    frame.image = paint(scene, setting, *viewpoint, gathering, request);
    const Annotations annotations = {
        scene,
        setting,
        *viewpoint,
        gathering.scenery.art,
        timeline,
        legendsOf(gathering.layers),
        frame.isCoarse || !frame.hasData ? QString::fromStdString(frame.detail) : "",
        request.hasDate,
        {sources.begin(), sources.end()}};
    if (request.isBare) {
        frame.annotate = std::bind_front(annotate, annotations, frame.image.deviceIndependentSize());
    } else {
        QPainter painter(&frame.image);
        annotate(annotations, frame.image.deviceIndependentSize(), painter, fontFamily);
    }
    frame.picker = viewpoint;

    if (setting.hasLevels()) frame.exaggeration = setting.exaggeration;
    timelineSteps = timeline ? timeline->info().stepCount() : 0;
    for (size_t n = 0; n < fields.size() && timeline; ++n) {
        const auto& keyOfStep = gathering.layers[n].keyOfStep;
        if (keyOfStep && fields[n]->info().time == timeline->info().time) stepKeys.push_back(keyOfStep);
    }
    return frame;
}

QImage Renderer::State::paint(const Scene& scene, const Setting& setting, const Viewpoint& viewpoint,
                              const Gathering& gathering, const FrameRequest& request) {
    const bool isDragged = request.quality == Quality::Dragging;
    const bool moves = isDragged || request.quality == Quality::Playing;
    const double scale = moves ? (isDragged ? dragging : playing).scale() : 1;
    const QSize pixels = (request.size * scale).expandedTo({1, 1});
    Shot shot = {.medium = {.space = setting.space},
                 .eye = viewpoint.eye(pixels),
                 .lightDirection = viewpoint.direction(scene.light),
                 .shadow = setting.view == ViewKind::Map ? 0 : static_cast<float>(scene.light.shadow),
                 .samplesPerVoxel = isDragged ? static_cast<float>(scale) * 0.8F
                                    : moves   ? 0.8F
                                              : 1.5F};
    OpaqueShot opaqueShot = {
        gathering.scenery.drawables,
        shot.eye,
        viewpoint.nearDepth(),
        viewpoint.farDepth(),
        request.background.isValid() ? request.background : paletteFor(scene.dark).background,
        static_cast<float>(std::max(std::round(request.pixelRatio * scale), 1.0)),
        !isDragged && 1.0 * pixels.width() * pixels.height() < 1e7};
    bool hasSheet = false;
    for (const Contribution& layer : gathering.layers) {
        opaqueShot.drawables.insert(opaqueShot.drawables.end(), layer.drawables.begin(),
                                    layer.drawables.end());
        hasSheet = hasSheet || !layer.drawables.empty();
        if (layer.medium) shot.medium = *layer.medium;
        shot.particleCount += layer.particleCount;
        shot.occupied.low.z = std::min(shot.occupied.low.z, -layer.particleHeight);
    }
    // A playing slice makes VTK draw every frame.
    if (moves && hasSheet) opaqueShot.smoothEdges = false;
    shot.backdrop = opaque.draw(opaqueShot);
    // A slice's colours are read against the colour bar, so no shadow falls on it.
    shot.backdrop.shadowShare = hasSheet ? 0 : 0.6F;
    if (!shot.medium.voxels.corners && hasSheet) shot.shadow = 0;

    engine->particles.resize(shot.particleCount);
    shot.particles = engine->particles.from(0);
    const float referencePixel =
        viewpoint.pixelSize() * static_cast<float>(request.size.height() / request.pixelRatio / 720);
    for (int first = 0; const Contribution& layer : gathering.layers) {
        if (layer.particleCount > 0) layer.emitParticles(engine->particles.from(first), referencePixel);
        first += layer.particleCount;
    }
    QImage image(pixels, QImage::Format_RGB32);
    if (image.isNull()) throw std::bad_alloc();
    engine->halfAngle.draw(shot, {reinterpret_cast<uint32_t*>(image.bits()),
                                  static_cast<size_t>(pixels.width()) * pixels.height()});
    if (pixels != request.size)
        image = image.scaled(request.size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    image.setDevicePixelRatio(request.pixelRatio);
    return image;
}

Renderer::Renderer(Options options) : state_(std::make_unique<State>(std::move(options))) {}
Renderer::~Renderer() = default;

void Renderer::forgetFailures() { state_->cache.forgetFailures(); }

CacheState Renderer::cacheState() const {
    const StreamCache& cache = state_->cache;
    CacheState result = {std::vector<bool>(state_->timelineSteps), cache.bytes(), cache.budgetBytes()};
    // A timeline has few pixels to show them in, so of a long series only some are looked up.
    const int stride = state_->timelineSteps / 256 + 1;
    for (int step = 0; step < state_->timelineSteps; ++step) {
        const auto holds = [&](const auto& keyOf) { return cache.holds(keyOf(step)); };
        result.steps[step] =
            step % stride == 0 ? std::ranges::all_of(state_->stepKeys, holds) : result.steps[step - 1];
    }
    return result;
}

Frame Renderer::draw(const Scene& scene, std::span<const SourcePtr> sources, const FrameRequest& request) {
    QElapsedTimer timer;
    timer.start();
    Frame frame;
    try {
        if (!state_->engine) state_->engine.emplace(preferredBackend());
        frame = state_->draw(scene, sources, request);
    } catch (const DeviceError& error) {
        state_->cache.want({});  // forgets the loads that failed on the GPU
        state_->engine.emplace(cpuBackend(error.cause));
        frame = state_->draw(scene, sources, request);
        frame.gpuFailed = true;
    }
    if (request.quality == Quality::Dragging) state_->dragging.record(timer.nsecsElapsed() * 1e-9);
    if (request.quality == Quality::Playing) state_->playing.record(timer.nsecsElapsed() * 1e-9);
    return frame;
}

}  // namespace fluxscope
