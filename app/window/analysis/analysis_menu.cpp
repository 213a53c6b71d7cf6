#include "app/window/analysis/analysis_menu.h"

#include <QActionGroup>
#include <QMenu>
#include <QToolBar>

#include "app/window/model/edits.h"
#include "app/window/widgets/view_widget.h"
#include "data/core/text.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

using Kind = DrawnShape::Kind;

// The option of an operation that takes such a shape; null if it has none.
const Parameter* optionFor(const Operation& operation, Kind kind) {
    const Parameter::Type type = kind == Kind::Point  ? Parameter::Type::Place
                                 : kind == Kind::Line ? Parameter::Type::Line
                                                      : Parameter::Type::Region;
    const auto found = std::ranges::find(operation.parameters, type, &Parameter::type);
    return found == operation.parameters.end() ? nullptr : &*found;
}

// Each group has a submenu, and the first has the rest.
const std::vector<std::pair<QString, std::vector<std::string>>> groups = {
    {"Files", {}},
    {"Flux and pCO₂", {"flux", "pco2", "thermal", "mesaa"}},
    {"Budgets", {"budget", "mean", "compare", "fill", "composite"}},
    {"Carbon in the water", {"inventory", "transport", "transport-map", "balance", "doc", "advect"}},
    {"Change", {"trend", "climatology", "anomaly", "correlate"}},
    {"Looking inside",
     {"probe", "profile", "section", "hovmoller", "zonal", "histogram", "isosurface", "calc"}},
    {"Grids and tsunamis", {"regrid", "nest", "tsunami arrival"}}};

// Offers those that `start` is given for.
void addOperations(QMenu& menu, bool inSubmenus,
                   const std::function<std::function<void()>(const Operation&)>& start) {
    const auto isGrouped = [](const Operation& each) {
        return std::ranges::any_of(
            groups, [&](const auto& group) { return std::ranges::count(group.second, each.name) > 0; });
    };
    for (size_t k = 1; k <= groups.size(); ++k) {
        auto [title, names] = groups[k % groups.size()];
        for (const Operation& each : k == groups.size() ? operations() : std::span<const Operation>()) {
            if (each.plan && each.reads == Operation::Reads::Fields && each.name != "matchup" &&
                !isGrouped(each))
                names.push_back(each.name);
        }
        std::erase_if(names, [&](const std::string& name) { return !start(operation(name)); });
        if (names.empty()) continue;
        QMenu* own = inSubmenus ? menu.addMenu(title) : &menu;
        own->addSeparator();
        own->setToolTipsVisible(true);
        for (const std::string& name : names)
            own->addAction(columnTitle(name), &menu, start(operation(name)))
                ->setToolTip(QString::fromStdString(operation(name).summary));
    }
}

// A menu at the cursor, of all that can be done with a shape.
void offerUses(const DrawnShape& shape, Studio& studio, QWidget* parent) {
    auto* menu = new QMenu(parent);
    menu->setObjectName("uses");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const int index = studio.selectedAnalysis();
    const Analysis* open = index >= 0 ? &studio.document.workspace().analyses[index] : nullptr;
    if (const Parameter* option = open ? optionFor(operation(open->operation), shape.kind) : nullptr) {
        const auto use = [=, &studio](bool adds) {
            studio.document.edit([&](Workspace& workspace) {
                std::string& text = workspace.analyses.at(index).arguments[option->name];
                text = (adds ? text + "\n" : "") + shape.text();
            });
        };
        menu->addAction("Use in the open analysis", menu, [use] { use(false); });
        if (option->repeats && open->arguments.contains(option->name))
            menu->addAction("Add to the open analysis", menu, [use] { use(true); });
    }
    addOperations(*menu, shape.kind == Kind::Box || shape.kind == Kind::Polygon,
                  [&](const Operation& each) -> std::function<void()> {
                      const Parameter* option = optionFor(each, shape.kind);
                      if (!option || (each.name == "transport" && shape.kind != Kind::Line)) return {};
                      return [=, &studio] { addAnalysis(studio, each.name, {{option->name, shape.text()}}); };
                  });
    menu->popup(QCursor::pos());
}

struct Tool {
    const char* name;
    const char* tip;
    const char* key;
    std::optional<Kind> kind;
    const char* operation = "";  // empty to ask
};

constexpr auto tools = std::to_array<Tool>({
    {"Navigate", "Drag to turn, right-drag to move or tilt, scroll to zoom", "Esc"},
    {"Probe a point", "Click a place for its time series", "P", Kind::Point, "probe"},
    {"Budget in a box", "Drag a box for its carbon budget", "B", Kind::Box, "budget"},
    {"Mean in a box", "Drag a box for its area mean", "M", Kind::Box, "mean"},
    {"Tracers from a box", "Drag a box to release tracers in it", "T", Kind::Box, "tracers"},
    {"Tsunami from a point", "Click a source at sea for its arrival times", "U", Kind::Point,
     "tsunami arrival"},
    {"Point…", "Click a place, and choose what to do there", "O", Kind::Point},
    {"Line…", "Drag a line, or click its corners and double-click the last", "L", Kind::Line},
    {"Box…", "Drag a box, and choose what to do in it", "X", Kind::Box},
    {"Polygon…", "Click its corners, and double-click the last", "G", Kind::Polygon},
});

}  // namespace

void fillAnalysisMenu(QMenu& menu, QToolBar& bar, Studio& studio, ViewWidget& view) {
    auto* actions = new QActionGroup(&menu);
    for (const Tool& tool : tools) {
        QAction* action = actions->addAction(
            menu.addAction(tool.name, QKeySequence(tool.key), &view, [&] { view.setTool(tool.kind); }));
        action->setCheckable(true);
        action->setToolTip(QString("%1 (%2)").arg(tool.tip, tool.key));
    }
    actions->actions()[0]->setChecked(true);
    for (QAction* action : actions->actions()) {
        if (!action->text().startsWith("Tsunami")) bar.addAction(action);
    }
    // A tool draws one shape, and then hands the mouse back to the camera.
    QObject::connect(&view, &ViewWidget::drawn, &menu, [actions, &studio, &view](const DrawnShape& shape) {
        const std::string name = tools[actions->actions().indexOf(actions->checkedAction())].operation;
        actions->actions()[0]->trigger();
        if (name.empty()) return offerUses(shape, studio, &view);
        if (name != "tracers")
            return addAnalysis(studio, name, {{optionFor(operation(name), shape.kind)->name, shape.text()}});
        const std::vector<double> sides = parseNumbers(shape.text());
        releaseTracers(studio, {sides[0], sides[1], sides[2], sides[3]});
    });
    menu.addSeparator();
    addOperations(menu, true,
                  [&studio](const Operation& each) { return [&] { addAnalysis(studio, each.name); }; });
}

}  // namespace fluxscope
