#include "render/frame/cast.h"

namespace fluxscope {

std::vector<FieldPtr> fieldsOf(const Scene& scene, std::span<const SourcePtr> sources,
                               std::vector<LayerStatus>& statuses) {
    std::vector<FieldPtr> fields(scene.layers.size());
    statuses.resize(fields.size());
    for (size_t n = 0; n < fields.size(); ++n) {
        try {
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
    }
    return *member.drawer;
}

std::vector<Contribution> Cast::gather(const Scene& scene, std::span<const SourcePtr> sources,
                                       std::span<const FieldPtr> fields, const Setting& setting,
                                       const Field* timeline, Feed& feed) {
    members_.resize(fields.size());
    std::vector<Contribution> contributions(fields.size(), {.isCurrent = true});
    for (int n = 0; n < std::ssize(fields); ++n) {
        const Layer& layer = scene.layers[n];
        const Layer::Kind kind = layer.kind == Layer::Kind::Volume && scene.view == ViewKind::Map
                                     ? Layer::Kind::Slice
                                     : layer.kind;
        const bool isHiddenVolume = kind == Layer::Kind::Volume && n != drawnVolume(scene, fields);
        if (!fields[n] || !layer.visible || isHiddenVolume) {
            if (fields[n] && layer.visible)
                contributions[n].status.note = "Only the last visible volume is drawn.";
            members_[n] = {};
            continue;
        }
        try {
            contributions[n] = drawerFor(n, kind).draw({layer, *sources[layer.source], fields[n], setting,
                                                        timeline, scene.time, scene.dark, feed, residence_});
        } catch (const DeviceError&) {
            throw;
        } catch (const Error& error) {
            contributions[n].status.error = error;
        } catch (const std::bad_alloc&) {
            contributions[n].status.error =
                Error("there is not enough memory for this layer", "lower the cache's budget with --memory");
        }
    }
    return contributions;
}

}  // namespace fluxscope
