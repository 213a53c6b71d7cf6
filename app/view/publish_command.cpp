#include "analysis/operation/writing.h"
#include "app/output/products.h"
#include "app/view/commands.h"
#include "render/scene/defaults.h"

namespace fluxscope {

Spread planPublish(const Invocation& invocation, const Progress& progress) {
    const Arguments arguments = Arguments::of(invocation);
    Opened opened(invocation, arguments, std::array<std::string, 2>{"var", "depth"}, progress);
    if (!opened.isWorkspace) {
        const Source& source = *opened.sources[0];
        for (const FieldPtr& field :
             arguments.has("var") ? chooseFields(source, arguments) : std::vector{leadingField(source)})
            opened.workspace.page.panels.push_back(
                {.variable = field->info().name, .depthM = arguments.numberIfGiven("depth")});
        const auto isFlat = [&](const Panel& panel) { return !source.field(panel.variable)->info().depth; };
        if (arguments.has("depth") && std::ranges::all_of(opened.workspace.page.panels, isFlat))
            throw Error("no variable that is published has depths", "leave out --depth");
    }
    return {.whole = [opened, arguments](const Progress& own) {
        const std::filesystem::path folder = arguments.text("output");
        Result result = {.notes =
                             publish(siteOf(opened.workspace, opened.sources, arguments, own), folder, own)};
        result.notes.push_back("Wrote " + (folder / "index.html").string() + ".");
        return result;
    }};
}

}  // namespace fluxscope
