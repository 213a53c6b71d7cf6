#include "app/output/products.h"

#include "analysis/operation/selection.h"
#include "app/output/composer.h"
#include "data/core/text.h"
#include "data/write/excerpt.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

std::vector<Panel> mapsOf(const Workspace& workspace) {
    std::vector<Panel> maps = workspace.page.panels;
    std::erase_if(maps, [](const Panel& panel) { return panel.kind != Panel::Kind::Map; });
    for (const Layer& layer : maps.empty() ? workspace.scene.layers : std::vector<Layer>()) {
        if (!layer.visible || layer.variable.empty() || layer.kind == Layer::Kind::Platforms) continue;
        maps.push_back(layer.hasColours() ? mapPanelOf({{layer}})
                                          : Panel{.source = layer.source, .variable = layer.variable});
    }
    return maps;
}

}  // namespace

Site siteOf(const Workspace& workspace, std::span<const SourcePtr> sources, const Arguments& arguments,
            const Progress& progress) {
    Site site = {.title = arguments.has("title") ? arguments.text("title") : workspace.scene.caption,
                 .mostCells = static_cast<int>(arguments.number("cells"))};
    Excerpts excerpts(arguments.region());
    std::vector<std::tuple<int, int, std::string, std::optional<double>>> seen;
    std::vector<std::string> credits;
    for (const Panel& panel : mapsOf(workspace)) {
        const std::tuple key(panel.source, panel.analysis, panel.variable, panel.depthM);
        if (std::ranges::count(seen, key) > 0) continue;
        seen.push_back(key);
        const SourcePtr& source =
            sources[panel.analysis >= 0 ? workspace.analyses[panel.analysis].source : panel.source];
        if (!source) throw Error("a source is not open", "wait for it, or close it");
        const Result result =
            panel.analysis >= 0
                ? runOperation(drawnInvocationOf(workspace, workspace.analyses[panel.analysis]), source,
                               {progress.stop}, true)
                : Result();
        const FieldPtr field = fieldOfMap(result, *source, panel.variable);
        const FieldPtr map = mapAt(field, field->info().depth ? panel.depthM : std::nullopt);
        site.products.push_back(
            {excerpts.of(map, map->info().time ? chooseSteps(map->info(), arguments) : StepRange{0, 1}),
             panel.shading, levelLabel(field->info(), panel.depthM).toStdString(),
             result.maps.empty() ? "" : workspace.analyses[panel.analysis].operation});
        const auto& attributes = source->attributes;
        if (site.title.empty() && attributes.contains("title")) site.title = attributes.at("title");
        for (const char* name : {"institution", "references", "license"}) {
            if (attributes.contains(name) && std::ranges::count(credits, attributes.at(name)) == 0)
                credits.push_back(attributes.at(name));
        }
    }
    if (site.title.empty() && !site.products.empty())
        site.title = titleOf(site.products[0].field->info()).toStdString();
    site.credit = join(credits, " · ");
    return site;
}

}  // namespace fluxscope
