#include "data/table/text_table.h"

#include <cmath>
#include <filesystem>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/table/cells.h"
#include "data/table/dates.h"

namespace fluxscope {
namespace {

const TextTable::Names timeNames = {"time",      "datetime",     "date_time",    "date",
                                    "timestamp", "decimal_date", "decimal_year", "decimal"};
const TextTable::Names yearNames = {"year", "yr"};
const TextTable::Names monthNames = {"month", "mon"};
const TextTable::Names dayNames = {"day"};

std::string keyOf(const std::string& heading) {
    return plainName(heading.substr(0, heading.find_first_of("([")));
}

}  // namespace

const TextTable::Names TextTable::longitude = {"lon", "longitude", "long"};
const TextTable::Names TextTable::latitude = {"lat", "latitude"};

bool isTextTable(const std::string& path) {
    return isOneOf(lowerCase(std::filesystem::path(path).extension().string()),
                   {".csv", ".tsv", ".txt", ".tab", ".dat"});
}

TextTable::TextTable(std::string path, const Names& anchors, bool isOfWords) : path_(std::move(path)) {
    const std::vector<std::string> lines = linesOf(path_);
    size_t line = 0;
    // A title may hold one of the words, so a row with cells of its own comes before one that only has
    // spaces.
    for (const std::string_view separators : {"\t;,", " "}) {
        if (has(anchors)) break;
        for (line = 0; line < std::min<size_t>(lines.size(), 1000) && !has(anchors); ++line) {
            if (separators == " " && lines[line].starts_with('#')) continue;
            for (size_t k = 0; k < separators.size() && !has(anchors); ++k) {
                const std::vector<std::string> cells = cellsOf(lines[line], separator_ = separators[k]);
                const bool isRemark = lines[line].starts_with('#') && line + 1 < lines.size() &&
                                      lines[line + 1].starts_with('#');
                if (cells.size() > 1 && !isRemark) takeHeadings(cells);
            }
        }
    }
    if (!has(anchors))
        throw Error(path_ + " has no row of headings with " + anchors[0],
                    "give a table in UTF-8 with a column of that name");
    const std::vector<std::string> headingCells = cellsOf(lines[line - 1], separator_);
    for (; line < lines.size(); ++line) {
        std::vector<std::string> cells = cellsOf(lines[line], separator_);
        if (cells.empty() || lines[line].starts_with('#') || cells == headingCells ||
            (rows_.empty() && !isOfWords && takeUnits(cells)))
            continue;
        if (cells.size() > headings_.size())
            throw Error("line " + std::to_string(line + 1) + " of " + path_ +
                            " has more cells than there are headings",
                        "put quotes around a cell that holds the separator");
        cells.resize(headings_.size());
        rows_.push_back({line + 1, std::move(cells)});
    }
    if (rows_.empty()) throw Error(path_ + " has no rows under its headings", "add some");
}

TextTable TextTable::dated(std::string path) {
    Names anchors = timeNames;
    anchors.insert(anchors.end(), {"year", "month"});
    return {std::move(path), anchors};
}

void TextTable::takeHeadings(const std::vector<std::string>& cells) {
    headings_.resize(cells.size());
    units_.resize(cells.size());
    for (size_t k = 0; k < cells.size(); ++k) {
        headings_[k] = keyOf(cells[k]);
        units_[k] = nameAndUnits(cells[k]).second;
    }
}

bool TextTable::takeUnits(const std::vector<std::string>& cells) {
    if (!isRowOfUnits(cells)) return false;
    for (size_t k = 0; k < std::min(cells.size(), units_.size()); ++k) {
        if (units_[k].empty()) units_[k] = unitsInCell(cells[k]);
    }
    return true;
}

std::optional<size_t> TextTable::find(const Names& names) const {
    for (const std::string& name : names) {
        const std::string plain = keyOf(name);
        if (const auto found = std::ranges::find(headings_, plain); found != headings_.end())
            return found - headings_.begin();
    }
    return {};
}

size_t TextTable::column(const Names& names) const {
    const auto found = find(names);
    if (!found) throw Error(path_ + " has no column " + names[0], "its columns are " + join(headings_));
    if (std::ranges::count(headings_, headings_[*found]) > 1)
        throw Error(path_ + " has two columns " + headings_[*found], "rename one");
    return *found;
}

std::string TextTable::placeOf(size_t row) const {
    return "line " + std::to_string(rows_[row].line) + " of " + path_;
}

std::string TextTable::units(const Names& names) const { return units_[column(names)]; }

std::vector<std::string> TextTable::texts(const Names& names) const {
    const size_t index = column(names);
    std::vector<std::string> cells;
    cells.reserve(rows_.size());
    for (const Row& row : rows_) cells.push_back(row.cells[index]);
    return cells;
}

std::vector<double> TextTable::numbers(const Names& names) const {
    std::vector<std::string> cells = texts(names);

    const bool hasDecimalCommas = std::ranges::any_of(
        cells, [&](const std::string& cell) { return contains(cell, ",") && !mayBeThousands(cell); });
    std::vector<double> values;
    for (const std::string& cell : cells) {
        std::string plain = cell.starts_with("−") ? "-" + cell.substr(3) : cell;
        if (hasDecimalCommas) std::ranges::replace(plain, ',', '.');
        const std::optional<double> value = isMissing(cell) ? NAN : parseNumber(plain);
        if (!value || std::isinf(*value)) {
            throw Error(placeOf(values.size()) + " has '" + cell + "' for " + headings_[column(names)],
                        "give a number with a decimal point and no other marks, or leave it empty");
        }
        const bool isFill = std::ranges::count(missingNumbers, *value) > 0 || std::abs(*value) > 1e30;
        values.push_back(isFill ? NAN : *value);
    }
    return values;
}

bool TextTable::isTimeHeading(const std::string& heading) {
    return std::ranges::any_of(std::array{&timeNames, &yearNames, &monthNames, &dayNames},
                               [&](const Names* names) { return std::ranges::count(*names, heading) > 0; });
}

bool TextTable::hasTimes() const { return has(timeNames) || has(yearNames) || has(monthNames); }

std::vector<Interval> TextTable::dates(const Names& names) const {
    const std::vector<std::string> cells = texts(names);
    const DayOrder order = dayOrderOf(cells);
    std::vector<Interval> times;
    for (const std::string& cell : cells) {
        const std::optional<Interval> time = dateInTable(cell, order);
        if (!time)
            throw Error(
                placeOf(times.size()) + " has '" + cell + "' for a date, which is none or could be two",
                "write it as 2010-07-15");
        times.push_back(*time);
    }
    return times;
}

std::vector<Interval> TextTable::times() const {
    if (!has(monthNames))
        return dates(has({"date"}) ? Names{"date"} : has(timeNames) ? timeNames : yearNames);
    // Months without a year are those of a climatology.
    const std::vector<double> years =
        has(yearNames) ? numbers(yearNames) : std::vector<double>(rowCount(), 1);
    const std::vector<double> months = numbers(monthNames);
    const std::vector<double> days = has(dayNames) ? numbers(dayNames) : std::vector<double>(rowCount(), 1);
    std::vector<Interval> times;
    for (size_t row = 0; row < rowCount(); ++row) {
        const auto whole = [](double value) {
            return value == std::round(value) && value > 0 && value < 1e4 ? static_cast<int>(value) : 0;
        };
        const Date date = {whole(years[row]), whole(months[row]), whole(days[row])};
        if (date.year == 0 || !exists(Calendar::Standard, date))
            throw Error(placeOf(row) + " has no valid date", "give whole years, months and days");
        const double begin = toSeconds(Calendar::Standard, date);
        times.push_back({begin, has(dayNames) ? begin + secondsPerDay
                                              : monthStart(Calendar::Standard, date.year, date.month + 1)});
    }
    return times;
}

}  // namespace fluxscope
