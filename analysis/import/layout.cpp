#include "analysis/import/layout.h"

#include <regex>
#include <set>

#include "analysis/library/observed_units.h"
#include "data/core/error.h"
#include "data/core/text.h"
#include "data/table/cells.h"

namespace fluxscope {
namespace {

std::string networkOf(const Sheet& sheet) {
    std::set<std::string> names;
    for (const std::string& heading : sheet.headings) names.insert(plainName(nameAndUnits(heading).first));
    const auto hasAll = [&](std::initializer_list<const char*> wanted) {
        return std::ranges::all_of(wanted, [&](const char* name) { return names.contains(name); });
    };
    const auto isOfOneflux = [](const std::string& name) {
        return contains(name, "_f_mds") || contains(name, "ut_ref");
    };
    if (!sheet.network.empty()) return sheet.network;
    if (hasAll({"site_id", "group_id", "variable", "datavalue"})) return "badm";
    if (hasAll({"variable", "value"})) return "long";
    if (hasAll({"timestamp_start"}) || (hasAll({"timestamp"}) && std::ranges::any_of(names, isOfOneflux)))
        return "fluxnet";
    if (hasAll({"year", "doy", "hrmin"}) || hasAll({"year", "doy", "hour"})) return "tower";
    if (hasAll({"expocode", "yr"})) return "socat";
    if (hasAll({"mooring_name", "co2_sw_qf"})) return "mooring";
    return hasAll({"mmsi"}) ? "ais" : "";
}

// A tower's name is the longest known base, what was done to it, and its position: TS_PI_F_1_2_1.
void decodeTowerName(SheetColumn& column, const Vocabulary& vocabulary, const std::string& network) {
    static const std::regex position(R"(_(\d+_\d+_(?:\d+|a)|\d+)(?:_sd|_n)?$)");
    static const std::regex count(R"(_(n|method|test|qc)(_|$))"), spread(spreadPattern);
    const std::string name = plainName(column.name);
    size_t end = name.size();
    while (end != std::string::npos && !vocabulary.find(name.substr(0, end), network))
        end = end == 0 ? std::string::npos : name.rfind('_', end - 1);
    const Term* base = end == std::string::npos ? nullptr : vocabulary.find(name.substr(0, end), network);
    if (!base || std::ranges::count(roles, base->means) > 0) return;
    const std::string rest = name.substr(end);
    // In NEE_VUT_05 it is a percentile.
    if (std::smatch found; !contains(rest, "ut_") && std::regex_search(rest, found, position))
        column.position =
            column.name.substr(column.name.size() - rest.size() + found.position(1), found.length(1));
    if (std::regex_search(rest, count)) return;
    if (!std::regex_search(rest, spread)) column.quantity = base->means;
    if (column.units.empty() && (network == "fluxnet" || base->network.empty())) column.units = base->units;
}

SheetColumn decoded(const std::string& heading, const std::string& units, const Vocabulary& vocabulary,
                    const std::string& network) {
    SheetColumn column = {heading};
    std::tie(column.name, column.units) = nameAndUnits(heading);
    if (network == "mooring" && heading.ends_with(" uatm"))
        column.name = heading.substr(0, heading.size() - 5), column.units = "uatm";
    if (column.units.empty() && units != heading) column.units = units;
    std::string name = plainName(column.name);
    if (name.ends_with("_utc") && vocabulary.knows(name.substr(0, name.size() - 4)))
        name.resize(name.size() - 4);
    if (name.ends_with("_adjusted") && name != "pres_adjusted") name.resize(name.size() - 9);
    if (const Term* term = vocabulary.find(name, network)) {
        (std::ranges::count(roles, term->means) > 0 ? column.role : column.quantity) = term->means;
        if (column.units.empty() && (term->network.empty() || term->network == network))
            column.units = term->units;
        column.missing = term->missing;
    } else if (isOneOf(network, {"fluxnet", "tower"}) && heading.size() < 80) {
        decodeTowerName(column, vocabulary, network);
    }
    return column;
}

// A meaning is a role, "flag of NAME", or a variable's name with its units in brackets.
void apply(const std::string& meaning, SheetColumn& column, const Vocabulary& vocabulary,
           const std::string& network) {
    if (std::ranges::count(roles, meaning) > 0) return void(column.role = meaning);
    if (meaning.starts_with("flag of "))
        return void(std::tie(column.role, column.quantity) = std::tuple("", meaning));
    const SheetColumn was = std::exchange(
        column,
        decoded(meaning.starts_with('[') ? column.name + " " + meaning : meaning, "", vocabulary, network));
    column.heading = was.heading;
    column.role = was.role == "pressure" ? was.role : "";
    if (nameAndUnits(" " + meaning).second.empty() && !was.units.empty()) column.units = was.units;
}

void linkFlags(std::vector<SheetColumn>& columns) {
    static const std::regex suffix("(.+)_(qc|qf|fqc|flag|qc_flag|flag_w|quality)");
    for (SheetColumn& flag : columns) {
        std::smatch found;
        const std::string name = plainName(flag.name);
        const std::string wanted =
            flag.quantity.starts_with("flag of ") ? flag.quantity.substr(8)
            : flag.role.empty() && name.size() < 200 && std::regex_match(name, found, suffix) ? found.str(1)
                                                                                              : "";
        for (size_t n = 0; n < columns.size() && !wanted.empty(); ++n) {
            const SheetColumn& other = columns[n];
            if (&other != &flag && other.isVariable() &&
                (isOneOf(plainName(wanted),
                         {plainName(other.name), plainName(nameAndUnits(other.heading).first)}) ||
                 (found.empty() && std::ranges::count(split(wanted), other.quantity) > 0)))
                flag.flagOf.push_back(n);
        }
        if (!flag.flagOf.empty()) flag.role = "flag";
        if (flag.quantity.starts_with("flag of ")) flag.quantity.clear();
    }
}

bool looksLikeNumber(const std::string& cell) {
    const size_t digit = cell.find_first_of("0123456789");
    return digit <= 4 && cell.find_first_not_of("0123456789+-.,eE −\u00A0\u202F") == std::string::npos &&
           !contains(cell.substr(digit), "--") && std::ranges::count(cell, '-') <= 2;
}

void lookAt(const Sheet& sheet, size_t index, bool isChosen, SheetColumn& column) {
    size_t filled = 0, numbers = 0;
    for (const std::vector<std::string>& row : sheet.sample) {
        const std::string& cell = row[index];
        const bool isNumber = looksLikeNumber(cell);
        if (!isNumber && isMissing(cell)) continue;
        ++filled;
        numbers += isNumber && cell.find('-', 3) != 4 ? 1 : 0;
        const size_t comma = cell.find(',');
        column.hasDecimalCommas |= isNumber && comma != std::string::npos && !mayBeThousands(cell) &&
                                   cell.find_first_of(".,", comma + 1) == std::string::npos;
    }
    if (!column.role.empty() || isChosen) return;
    column.isUndecided = filled == 0 && column.quantity.empty();
    if ((2 * numbers < filled && (column.quantity.empty() || numbers == 0)) ||
        std::ranges::count(sheet.textHeadings, column.heading) > 0)
        column.role = "text";
    if (column.heading.empty()) column.role = "skip";
}

// Left as text, it would be dropped, and the time or the place be wrong.
void refuseQualifier(const Sheet& sheet, size_t index, const std::vector<SheetColumn>& columns) {
    const auto isAll = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::all_of(sheet.sample,
                                   [&](const auto& row) { return isOneOf(lowerCase(row[index]), words); });
    };
    const bool followsPlace = index > 0 && isOneOf(columns[index - 1].role, {"lon", "lat"});
    if (isAll({"am", "pm"}) || (followsPlace && isAll({"n", "s", "e", "w"})) ||
        (isOneOf(plainName(columns[index].name), {"tz", "tz_cd", "timezone", "time_zone"}) &&
         !isAll({"utc", "gmt", "z"})))
        throw Error("its column " + columns[index].heading + " changes the meaning of a time or a place",
                    "put that into their own cells, or give --column '" + columns[index].heading + "=skip'");
}

// Where a role is claimed twice, the better name wins: the vocabulary lists it first.
void settleRivals(std::vector<SheetColumn>& columns, const std::set<size_t>& chosen,
                  const Vocabulary& vocabulary, const std::string& network) {
    for (const std::string role : {"platform", "lon", "lat", "depth", "end"}) {
        std::vector<SheetColumn*> rivals;
        for (SheetColumn& column : columns) {
            if (column.role == role) rivals.push_back(&column);
        }
        std::ranges::stable_sort(rivals, {}, [&](const SheetColumn* column) {
            return chosen.contains(column - columns.data())
                       ? nullptr
                       : vocabulary.find(plainName(column->name), network);
        });
        for (size_t n = 1; n < rivals.size(); ++n)
            rivals[n]->role = role == "platform" || role == "end" ? "text" : "";
    }
}

}  // namespace

int Layout::find(const std::string& role) const {
    const auto found = std::ranges::find(columns, role, &SheetColumn::role);
    return found == columns.end() ? -1 : static_cast<int>(found - columns.begin());
}

std::map<std::string, std::string> meaningsIn(const ImportOptions& options) {
    std::map<std::string, std::string> meanings;
    for (const std::string& line : split(options.contains("column") ? options.at("column") : "", "\n")) {
        const size_t equals = line.rfind('=');
        if (equals == std::string::npos || equals + 1 == line.size())
            throw Error("--column cannot be '" + line + "'", "give HEADING=ROLE, or HEADING=NAME [UNITS]");
        meanings[std::string(trimmed(line.substr(0, equals)))] = trimmed(line.substr(equals + 1));
    }
    return meanings;
}

std::string linesOfMeanings(const std::map<std::string, std::string>& meanings) {
    std::string lines;
    for (const auto& [heading, meaning] : meanings)
        lines.append(lines.empty() ? "" : "\n").append(heading).append("=").append(meaning);
    return lines;
}

Layout layoutOf(const Sheet& sheet, const Vocabulary& vocabulary, const ImportOptions& options) {
    Layout layout = {.network = networkOf(sheet)};
    std::vector<SheetColumn>& columns = layout.columns;
    for (size_t n = 0; n < sheet.headings.size(); ++n)
        columns.push_back(decoded(sheet.headings[n], sheet.units[n], vocabulary, layout.network));
    std::set<size_t> chosen;
    for (const auto& [heading, meaning] : meaningsIn(options)) {
        auto found = std::ranges::find(columns, heading, &SheetColumn::heading);
        if (found == columns.end())
            found = std::ranges::find(columns, plainName(heading),
                                      [](const SheetColumn& each) { return plainName(each.name); });
        if (found == columns.end())
            throw Error("it has no column " + heading,
                        "its columns are " + join(sheet.headings).substr(0, 600));
        apply(meaning, *found, vocabulary, layout.network);
        chosen.insert(found - columns.begin());
    }
    settleRivals(columns, chosen, vocabulary, layout.network);
    linkFlags(columns);
    for (size_t n = 0; n < columns.size(); ++n) {
        lookAt(sheet, n, chosen.contains(n), columns[n]);
        if (columns[n].role == "text" && !chosen.contains(n)) refuseQualifier(sheet, n, columns);
    }
    // A column such as 1,234 may tell nothing, where others show that the file has decimal commas.
    const auto hasPoints = [&](size_t n) {
        return std::ranges::any_of(sheet.sample, [&](const auto& row) { return contains(row[n], "."); });
    };
    const bool hasDecimalCommas = std::ranges::any_of(columns, &SheetColumn::hasDecimalCommas);
    std::set<std::string> names;
    for (size_t n = 0; SheetColumn& column : columns) {
        column.hasDecimalCommas |= hasDecimalCommas && !hasPoints(n);
        ++n;
        if (column.isVariable() && !names.insert(column.name).second)
            throw Error("it has two columns " + column.name,
                        "rename one, as in --column '" + column.heading + "=" + column.name + "_2'");
    }
    return layout;
}

}  // namespace fluxscope
