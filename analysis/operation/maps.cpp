#include "analysis/operation/maps.h"

#include "analysis/sums/area_sums.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/write/excerpt.h"
#include "data/write/field_file.h"

namespace fluxscope {
namespace {

Result meansOf(const std::vector<FieldPtr>& maps, size_t plotted, const Covers& covers,
               const AreaSums& sums) {
    const FieldInfo& first = maps[0]->info();
    Result result = {.plot = {.kind = Plot::Kind::Lines,
                              .x = "time",
                              .series = "region",
                              .title = plotted == 1 ? titleText(first) : "",
                              .units = first.units},
                     .outlines = covers.outlines()};
    std::vector<std::string> columns = {"time"};
    for (const FieldPtr& map : maps) columns.push_back(map->info().name);
    result.plot.y.assign(columns.begin() + 1, columns.begin() + 1 + plotted);
    columns.insert(columns.end(), {"units", "area_km2"});
    result.table = covers.table(columns);
    for (size_t region = 0; region < covers.count(); ++region) {
        for (int step = 0; step < first.stepCount(); ++step) {
            std::vector<Cell> row = {stepTime(first, step)};
            for (size_t field = 0; field < maps.size(); ++field)
                row.emplace_back(meanOf(sums.at(step, region, field)));
            row.insert(row.end(), {first.units, sums.at(step, region).areaM2 / 1e6});
            covers.addRow(result.table, region, std::move(row));
        }
    }
    return result;
}

}  // namespace

Parameter mapsOutputParameter() {
    return {
        .name = "output",
        .type = Parameter::Type::File,
        .help =
            "Write the maps to CF NetCDF (.nc) or GeoTIFF (.tif), or their table to a .csv, .xlsx, .json or "
            ".txt file. "
            "Default: the table, to standard output",
        .choices = fieldEndings()};
}

Result cutToRegion(Result result, const Arguments& arguments) {
    Excerpts excerpts(arguments.region());
    if (arguments.has("region") && arguments.has("output"))
        result.notes.emplace_back(
            "The maps hold each cell that the region touches, whole: for a sum, give the region again.");
    for (FieldPtr& map : result.maps) map = excerpts.of(map, {0, map->info().stepCount()});
    return result;
}

Result delivered(Result result, const Source& source, const Arguments& arguments, const Progress& progress) {
    result = cutToRegion(std::move(result), arguments);
    return arguments.has("output") ? written(result.maps, source, arguments, result.notes, progress) : result;
}

Plan planMaps(std::vector<FieldPtr> maps, const SourcePtr& source, const Arguments& arguments,
              std::vector<std::string> notes, size_t plotted) {
    checkOutput(*source, arguments);
    if (arguments.has("output")) {
        const Result cut = cutToRegion({.notes = notes, .maps = maps}, arguments);
        return planWriting(cut.maps, source, arguments, cut.notes);
    }
    const FieldInfo& first = maps[0]->info();
    if (first.levelCount() > 1) notes.emplace_back("The table is of the top level.");
    const CoversPtr covers = Covers::of(first, arguments);
    return planAreaSums({maps, {0, first.stepCount()}, {}, covers}, [=](const AreaSums& sums) {
        Result result = meansOf(maps, plotted, *covers, sums);
        result.notes = notes;
        result.maps = maps;
        return delivered(std::move(result), *source, arguments, {});
    });
}

bool writesNetcdf(const Arguments& arguments) {
    return arguments.has("output") && fieldFormatOf(arguments.text("output")) == FieldFormat::Netcdf;
}

std::vector<FieldPtr> companionsOf(const Source& source, const Arguments& arguments,
                                   const std::function<FieldPtr(const Arguments&)>& treat) {
    std::vector<FieldPtr> companions;
    if (!writesNetcdf(arguments)) return companions;
    const FieldInfo& info = source.field(arguments.text("var"))->info();
    if (const FieldPtr error = source.companion(info, "error_of"))
        companions.push_back(treat(arguments.with({{"var", error->info().name}})));
    if (const FieldPtr domain = source.companion(info, "domain_of")) companions.push_back(domain);
    return companions;
}

FieldInfo flagsLike(const FieldInfo& like, const std::string& name, const std::string& longName,
                    const std::vector<std::string>& meanings) {
    FieldInfo info = infoLike(like, name, longName, "");
    std::vector<std::string> values(meanings.size());
    for (size_t k = 0; k < values.size(); ++k) values[k] = std::to_string(k);
    info.attributes = {{"flag_values", join(values)}, {"flag_meanings", join(meanings, " ")}};
    return info;
}

}  // namespace fluxscope
