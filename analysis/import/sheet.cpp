#include "analysis/import/sheet.h"

#include <cpl_string.h>

#include <fstream>

#include "analysis/import/workbook_rows.h"
#include "data/core/error.h"
#include "data/core/text.h"
#include "data/netcdf/feature_table.h"
#include "data/source/formats.h"
#include "data/table/cells.h"
#include "data/table/table_field.h"
#include "data/table/text_table.h"

namespace fluxscope {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t mostTitles = 30'000;  // SOCAT's list its cruises
constexpr size_t sampleRows = 1000;

// Rows with commas between their cells, in a folder of the sheet's own.
class Copy {
public:
    explicit Copy(Sheet& sheet) {
        sheet.folder = std::make_shared<TemporaryFolder>();
        out_.open(sheet.file = *sheet.folder / "rows.csv");
        sheet.separator = ',';
    }

    void add(const Cells& cells) {
        for (size_t n = 0; std::string cell : cells) {
            std::ranges::replace_if(cell, [](char letter) { return letter == '\r' || letter == '\n'; }, ' ');
            out_ << (n++ > 0 ? "," : "")
                 << (cell.find_first_of(",\"") == std::string::npos ? cell : enclosed(cell, '"', "\"\""));
        }
        out_ << '\n';
    }

    void finish() {
        out_.close();
        if (!out_) throw Error("there is no room for a temporary copy", "free some space, or set TMPDIR");
    }

private:
    std::ofstream out_;
};

void copyWorkbook(const std::string& path, Sheet& sheet) {
    Copy copy(sheet);
    sheet.notes = readWorkbook(path, [&](const Cells& cells) { copy.add(cells); });
    copy.finish();
}

void copyFeatures(const std::string& path, Sheet& sheet) {
    Copy copy(sheet);
    const FeatureTable table = readFeatures(path, [&](const Cells& cells) { copy.add(cells); });
    copy.finish();
    sheet.headings = table.headings;
    sheet.units = table.units;
    sheet.network = table.isArgo ? "argo" : "netcdf";
    sheet.goodFlags = table.goodFlags;
    sheet.textHeadings = table.textHeadings;
    if (!table.leftOut.empty())
        sheet.notes.push_back("Left out what is not of single samples: " + join(table.leftOut) + ".");
}

void copyBoundaryLayer(const BoundaryLayer& surface, Sheet& sheet) {
    Copy copy(sheet);
    for (size_t n = 0, width = surface.latitudes.size(); n < surface.values.size(); ++n)
        copy.add({"NOAA MBL " + numberText(surface.latitudes[n % width], 4),
                  isoTime(Calendar::Standard, surface.times[n / width].begin) + "Z",
                  numberText(surface.latitudes[n % width]), numberText(surface.values[n]),
                  numberText(surface.errors[n])});
    copy.finish();
    sheet.headings = {"platform", "time", "lat", "CO2", "CO2_uncertainty"};
    sheet.units = {"", "", "", "ppm", "ppm"};
}

bool isRemark(const std::string& line) { return line.starts_with('#') || line.starts_with("\"#"); }

// The row that has the most known words, above the numbers. Returns its line.
size_t findHeadings(const Cells& lines, const std::function<bool(const std::string&)>& isKnown,
                    Sheet& sheet) {
    size_t found = lines.size();
    std::pair<long, size_t> best = {1, 0};
    for (size_t n = 0, rowsOfNumbers = 0; n < lines.size() && rowsOfNumbers < 20; ++n) {
        const std::string& line = lines[n];
        const auto count = [&](int (*isOne)(int)) {
            return std::ranges::count_if(line, [&](unsigned char letter) { return isOne(letter) != 0; });
        };
        rowsOfNumbers = count(isdigit) > 2 * count(isalpha) && found < n ? rowsOfNumbers + 1 : 0;
        if (isRemark(line) && n + 1 < lines.size() && isRemark(lines[n + 1])) continue;
        for (const char separator : std::string_view("\t;,| ")) {
            if (line.size() > 100'000 || !contains(line, {&separator, 1}) || (separator == ' ' && found == n))
                continue;
            const Cells cells = cellsOf(line.substr(line.starts_with('#') ? 1 : 0), separator);
            // A title may hold some of the words too, so spaces count only above as many numbers.
            const auto isAlike = [&](const std::string& below) {
                return split(below).size() == cells.size() && parseNumber(split(below).back());
            };
            if (cells.size() < 2 ||
                (separator == ' ' &&
                 std::ranges::none_of(
                     std::span(lines).subspan(n + 1, std::min<size_t>(3, lines.size() - n - 1)), isAlike)))
                continue;
            const std::pair<long, size_t> score = {std::ranges::count_if(cells, isKnown), cells.size()};
            if (score.first < best.first || (score.first == best.first && best.second >= score.second))
                continue;
            std::tie(best, found, sheet.headings, sheet.separator) = std::tie(score, n, cells, separator);
        }
    }
    return found;
}

void readHeadings(const std::function<bool(const std::string&)>& isKnown, Sheet& sheet) {
    Cells lines = linesOf(sheet.file, sampleRows);
    size_t line = findHeadings(lines, isKnown, sheet);
    if (lines.size() == sampleRows &&
        (line == lines.size() || std::ranges::count_if(sheet.headings, isKnown) < 6))
        line = findHeadings(lines = linesOf(sheet.file, mostTitles), isKnown, sheet);
    const auto isUtf8 = [](const std::string& each) { return CPLIsUTF8(each.c_str(), -1) != 0; };
    if (!std::ranges::all_of(std::span(lines).subspan(line == lines.size() ? 0 : line), isUtf8))
        throw Error("it is not text in UTF-8", "save it as CSV UTF-8, or as .xlsx");
    if (line == lines.size())
        throw Error("it has no row of headings that names a time or a site",
                    "say which column has the time, as in --column 'When=time'");
    sheet.titles.assign(lines.begin(), lines.begin() + line);
    std::erase_if(sheet.titles, std::not_fn(isUtf8));
    ++line;
    if (line < lines.size() && cellsOf(lines[line], sheet.separator).size() > 1 &&
        isRowOfUnits(cellsOf(lines[line], sheet.separator))) {
        for (const std::string& cell : cellsOf(lines[line++], sheet.separator))
            sheet.units.push_back(unitsInCell(cell));
    }
    sheet.linesBeforeRows = line;
    // DuckDB would not skip the lines that follow a quote in a title, up to the next.
    const auto hasOpenQuote = [](const std::string& title) {
        return std::ranges::count(title, '"') % 2 != 0;
    };
    if (sheet.separator != ' ' && std::none_of(lines.begin(), lines.begin() + line, hasOpenQuote)) return;
    const char separator = sheet.separator;
    const std::string original = sheet.file;
    Copy copy(sheet);
    forLinesOf(original,
               [&, skipped = std::exchange(sheet.linesBeforeRows, 0)](const std::string& each) mutable {
                   skipped > 0 ? void(--skipped) : copy.add(cellsOf(each, separator));
                   return true;
               });
    copy.finish();
}

}  // namespace

bool isSheet(const std::string& path) { return isTextTable(path) || lowerCase(path).ends_with(".xlsx"); }

Sheet readSheet(const std::string& path, const Vocabulary& vocabulary,
                const std::vector<std::string>& named) {
    Sheet sheet = {path};
    if (const Format format = formatOf(path); format == Format::ClassicNetcdf || format == Format::Hdf5)
        copyFeatures(path, sheet);
    else if (lowerCase(path).ends_with(".xlsx"))
        copyWorkbook(path, sheet);
    else if (format != Format::Unknown || lowerCase(path).ends_with(".gz") ||
             lowerCase(path).ends_with(".xls"))
        throw Error("it is not a table that can be imported", "unpack it, or save it as .csv or .xlsx");
    else if (const auto surface = boundaryLayerIn(path))
        copyBoundaryLayer(*surface, sheet);
    const auto isKnown = [&](const std::string& heading) {
        const std::string name = heading.size() < 80 ? plainName(nameAndUnits(heading).first) : "";
        return vocabulary.knows(name) || std::ranges::count(named, name) > 0 ||
               (name.ends_with("_utc") && vocabulary.knows(name.substr(0, name.size() - 4)));
    };
    if (sheet.headings.empty()) readHeadings(isKnown, sheet);
    sheet.units.resize(sheet.width = sheet.headings.size());
    const Cells lines = linesOf(sheet.file, sheet.linesBeforeRows + sampleRows);
    for (const std::string& line : std::span(lines).subspan(sheet.linesBeforeRows)) {
        Cells cells = cellsOf(line, sheet.separator);
        sheet.width = std::max<size_t>(
            sheet.width, line.size() - line.find_last_not_of(sheet.separator) - 1 + cells.size());
        if (cells.empty() ||
            (isRemark(line) && (cells.size() == 1 || cells[0].find_first_not_of("# ") != 1)) ||
            cells == sheet.headings)
            continue;
        cells.resize(sheet.headings.size());
        sheet.sample.push_back(std::move(cells));
    }
    if (sheet.sample.empty()) throw Error("it has no rows under its headings");
    return sheet;
}

}  // namespace fluxscope
