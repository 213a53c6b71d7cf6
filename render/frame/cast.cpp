#include "render/frame/cast.h"

#include "render/scene/labels.h"

namespace fluxscope {
namespace {

// Empty if the layer is drawn.
std::string whyHidden(const Scene& scene, std::span<const FieldPtr> fields, int index) {
    const auto isSheet = [&](int n) {
        return scene.layers[n].kind == Layer::Kind::Slice || scene.layers[n].kind == Layer::Kind::Volume;
    };
    if (scene.view != ViewKind::Map) {
        return scene.layers[index].kind == Layer::Kind::Volume && index != drawnVolume(scene, fields)
                   ? "Only the last visible volume is drawn."
                   : "";
    }
    // One depth would show through the holes of another, in the same colours.
    for (int later = index + 1; later < std::ssize(fields) && isSheet(index); ++later) {
        if (isSheet(later) && scene.layers[later].visible && fields[later] == fields[index])
            return "A map shows only the last visible layer of a variable.";
    }
    return "";
}

// A field that does not reach the timeline's date shows its nearest step, and says so.
void noteOtherDate(const FieldInfo& field, const Field* timeline, double time, Contribution& contribution) {
    if (reachesDate(field, timeline, time)) return;
    const QString date = dateLabel(field, momentOf(field, timeline, time).nearest());
    contribution.status.note += (contribution.status.note.empty() ? "" : " ") +
                                ("It has no data at this date, and shows " + date + ".").toStdString();
    if (contribution.legend) contribution.legend->title = date + ": " + contribution.legend->title;
}

}  // namespace

std::vector<FieldPtr> fieldsOf(const Scene& scene, std::span<const SourcePtr> sources,
                               std::vector<LayerStatus>& statuses) {
    std::vector<FieldPtr> fields(scene.layers.size());
    statuses.resize(fields.size());
    for (size_t n = 0; n < fields.size(); ++n) {
        try {
            // A hidden layer of the first one's source still has its say in the box, which so stays as it is.
            if (scene.layers[n].visible || scene.layers[n].source == scene.layers[0].source)
                fields[n] = baseField(scene.layers[n], sources);
        } catch (const Error& error) {
            statuses[n].error = error;
        }
    }
    return fields;
}

Drawer& Cast::drawerFor(size_t layer, Layer::Kind kind) {
    Member& member = members_[layer];
    if (member.drawer && member.kind == kind) return *member.drawer;
    const Backend backend = residence_.backend();
    switch (kind) {
        case Layer::Kind::Volume:
            member = {kind, makeVolumeDrawer(backend)};
            break;
        case Layer::Kind::Slice:
            member = {kind, makeSliceDrawer()};
            break;
        case Layer::Kind::Tracers:
            member = {kind, makeTracerDrawer(backend)};
            break;
        case Layer::Kind::FluxParticles:
            member = {kind, makeFluxDrawer()};
            break;
        case Layer::Kind::Isosurface:
            member = {kind, makeIsosurfaceDrawer()};
            break;
        case Layer::Kind::Platforms:  // they are drawn with the words, over the picture
            break;
    }
    return *member.drawer;
}

std::vector<Contribution> Cast::gather(const Scene& scene, std::span<const SourcePtr> sources,
                                       std::span<const FieldPtr> fields, const Setting& setting,
                                       const Sight& sight, const Field* timeline, Feed& feed) {
    members_.resize(fields.size());
    std::vector<Contribution> contributions(fields.size(), {.isCurrent = true});
    for (int n = 0; n < std::ssize(fields); ++n) {
        const Layer& layer = scene.layers[n];
        const Layer::Kind kind = layer.kind == Layer::Kind::Volume && scene.view == ViewKind::Map
                                     ? Layer::Kind::Slice
                                     : layer.kind;
        const std::string hiding = fields[n] && layer.visible ? whyHidden(scene, fields, n) : "";
        if (!fields[n] || !layer.visible || !hiding.empty() || kind == Layer::Kind::Platforms) {
            contributions[n].status.note = hiding;
            members_[n] = {};
            continue;
        }
        try {
            contributions[n] = drawerFor(n, kind).draw(
                {layer, *sources[layer.source], fields[n], setting, sight, timeline, scene.time, scene.dark,
                 static_cast<float>(n) / fields.size(), feed, residence_});
            noteOtherDate(fields[n]->info(), timeline, scene.time, contributions[n]);
        } catch (const DeviceError&) {
            throw;
        } catch (const Error& error) {
            contributions[n].status.error = error;
        } catch (const std::bad_alloc&) {
            contributions[n].status.error =
                Error("there is not enough memory for this layer", "lower the budget with --memory");
        }
    }
    return contributions;
}

}  // namespace fluxscope
