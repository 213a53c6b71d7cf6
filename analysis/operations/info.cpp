// What a source holds, and what was assumed or skipped in reading it.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/operation/selection.h"
#include "data/core/text.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> gapsOf(const TimeAxis& axis) {
    std::vector<std::string> gaps;
    for (const Interval gap : timeGaps(axis)) {
        gaps.push_back(timeText(axis, gap.begin) + "/" + timeText(axis, gap.end));
    }
    return gaps;
}

const char* kindOf(const Grid& grid) {
    return std::array{"rectilinear", "projected", "curvilinear",
                      "triangular"}[static_cast<size_t>(grid.kind())];
}

// What a budget would ask for, if the field seems to be a flux.
std::vector<std::string> needsOf(const FieldInfo& info) {
    std::vector<std::string> needs;
    if (!looksLikeCarbonFlux(info)) return needs;
    for (const Question& question : openFluxQuestions(info))
        needs.push_back(info.name + "." + question.attribute);
    return needs;
}

Json describe(const FieldInfo& info) {
    const Grid& grid = *info.grid;
    const GeoBox box = grid.extent();
    Json entry{{"name", info.name},
               {"long_name", info.longName},
               {"standard_name", info.standardName},
               {"units", info.units},
               {"positive", nullptr},
               {"grid",
                {{"kind", kindOf(grid)},
                 {"nx", grid.nx()},
                 {"ny", grid.ny()},
                 {"wraps", grid.wraps()},
                 {"extent", {box.west, box.south, box.east, box.north}}}},
               {"depths_m", nullptr},
               {"time", nullptr},
               {"assumptions", info.assumptions},
               {"needs", needsOf(info)}};
    if (info.positive != Positive::Unknown) entry["positive"] = info.positive == Positive::Up ? "up" : "down";
    if (info.terrainLevels > 0) entry["terrain_levels"] = info.terrainLevels;
    if (info.depth && info.terrainLevels == 0) entry["depths_m"] = info.depth->depthsM;
    if (info.time) {
        entry["time"] = {{"calendar", calendarName(info.time->calendar)},
                         {"steps", info.stepCount()},
                         {"first", stepTime(info, 0)},
                         {"last", stepTime(info, info.stepCount() - 1)},
                         {"gaps", gapsOf(*info.time)}};
    }
    return entry;
}

std::string asJson(const Source& source, const std::vector<FieldPtr>& fields) {
    Json document{{"files", source.files},
                  {"variables", Json::array()},
                  {"skipped", Json::array()},
                  {"attributes", source.attributes}};
    for (const FieldPtr& field : fields) document["variables"].push_back(describe(field->info()));
    for (const SkippedVariable& variable : source.skipped) {
        document["skipped"].push_back({{"name", variable.name}, {"reason", variable.fault.what()}});
    }
    // Old files have attributes in Latin-1, which JSON cannot hold.
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string rangeText(double from, double to) { return numberText(from, 6) + " to " + numberText(to, 6); }

std::string axesText(const FieldInfo& info) {
    const Grid& grid = *info.grid;
    const GeoBox box = grid.extent();
    std::string text =
        "Grid   " + std::to_string(grid.nx()) +
        (grid.kind() == Grid::Kind::Triangular ? " cells" : " x " + std::to_string(grid.ny())) + ", " +
        kindOf(grid) + ", longitude " + rangeText(box.west, box.east) + ", latitude " +
        rangeText(box.south, box.north) + "\n";
    if (info.terrainLevels > 0) {
        text += "Depth  " + counted(info.terrainLevels, "level") + " that follow the terrain, down to " +
                numberText(info.depth->depthsM.back()) + " m\n";
    } else if (info.depth) {
        text += "Depth  " + counted(info.levelCount(), "level") + ", " +
                rangeText(info.depth->depthsM.front(), info.depth->depthsM.back()) + " m\n";
    }
    if (!info.time) return text;
    text += "Time   " + counted(info.stepCount(), "step") + ", " + stepTime(info, 0) + " to " +
            stepTime(info, info.stepCount() - 1) + ", " + calendarName(info.time->calendar) + " calendar\n";
    constexpr size_t mostShown = 10;
    const std::vector<std::string> gaps = gapsOf(*info.time);
    for (size_t k = 0; k < std::min(gaps.size(), mostShown); ++k) text += "Gap    " + gaps[k] + "\n";
    if (gaps.size() > mostShown) text += "       and " + std::to_string(gaps.size() - mostShown) + " more\n";
    return text;
}

// Lines under headings, with the headings in the order in which they first come.
class Sections {
public:
    void add(const std::string& heading, const std::string& line) {
        const auto found = std::ranges::find(entries_, heading, &Entry::first);
        (found == entries_.end() ? entries_.emplace_back(heading, std::vector<std::string>()) : *found)
            .second.push_back(line);
    }

    using Entry = std::pair<std::string, std::vector<std::string>>;
    const std::vector<Entry>& entries() const { return entries_; }

private:
    std::vector<Entry> entries_;
};

std::string asText(const Source& source, const std::vector<FieldPtr>& fields) {
    size_t nameWidth = 0;
    size_t unitsWidth = 0;
    const auto unitsOf = [](const FieldInfo& info) { return info.units.empty() ? "(no units)" : info.units; };
    for (const FieldPtr& field : fields) {
        nameWidth = std::max(nameWidth, field->info().name.size());
        unitsWidth = std::max(unitsWidth, unitsOf(field->info()).size());
    }

    Sections byAxes;
    Sections assumed;
    std::vector<std::string> needs;
    for (const FieldPtr& field : fields) {
        const FieldInfo& info = field->info();
        std::string line = info.name;
        line.resize(nameWidth + 2, ' ');
        (line += unitsOf(info)).resize(nameWidth + unitsWidth + 4, ' ');
        line += info.longName.empty() ? info.standardName : info.longName;
        if (info.positive != Positive::Unknown)
            line += info.positive == Positive::Up ? " (positive up)" : " (positive down)";
        byAxes.add(axesText(info), "  " + std::string(trimmed(line)));
        for (const std::string& assumption : info.assumptions) assumed.add(assumption, info.name);
        std::ranges::copy(needsOf(info), std::back_inserter(needs));
    }
    Sections skipped;
    for (const SkippedVariable& variable : source.skipped) skipped.add(variable.fault.what(), variable.name);

    std::string text = source.files[0];
    if (source.files.size() > 1) text += " and " + counted(source.files.size() - 1, "more file");
    text += "\n";
    for (const auto& [axes, lines] : byAxes.entries()) text += "\n" + axes + join(lines, "\n") + "\n";
    if (!assumed.entries().empty()) text += "\nAssumed\n";
    for (const auto& [assumption, names] : assumed.entries()) {
        text += "  " + assumption + (names.size() == fields.size() ? "" : " (" + join(names) + ")") + "\n";
    }
    if (!needs.empty()) text += "\nA budget needs --set for\n  " + join(needs) + "\n";
    if (!source.skipped.empty()) text += "\nSkipped\n";
    for (const auto& [reason, names] : skipped.entries()) text += "  " + join(names) + ": " + reason + "\n";
    return text;
}

Plan planInfo(const SourcePtr& source, const Arguments& arguments) {
    const std::vector<FieldPtr> fields =
        arguments.has("var") ? std::vector{source->field(arguments.text("var"))} : source->fields;
    const auto format = arguments.has("json") ? asJson : asText;
    return {
        1, [=](int, const Progress&) { return nlohmann::json(format(*source, fields)); },
        [](std::span<const nlohmann::json> parts) { return Result{.text = parts[0].get<std::string>()}; }};
}

const Registration registration({
    .name = "info",
    .summary = "The variables, grids, times and gaps of a source, and what was assumed or skipped",
    .parameters = {{.name = "var", .type = Parameter::Type::Variable, .help = "Only this variable"},
                   {.name = "json", .type = Parameter::Type::Flag, .help = "Write JSON"}},
    .plan = planInfo,
});

}  // namespace
}  // namespace fluxscope
