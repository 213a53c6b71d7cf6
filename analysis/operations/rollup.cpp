// What a library holds, and its statistics by site, variable and time. Both come from the daily sums where
// those tell.
#include <format>

#include "analysis/library/inquiry.h"
#include "analysis/operation/parameters.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

Result availability(const Inquiry& inquiry) {
    const std::string query = std::format(R"(
        SELECT platform, variable, year, step_name(step) AS step, units, sum(n) AS count, count(DISTINCT day) AS days,
               least(CASE WHEN step = 0 THEN count(DISTINCT day) * 86400 ELSE sum(n) * step END
                     / CASE WHEN step > 604800 THEN 31557600 ELSE 86400 * dayofyear(make_date(year, 12, 31)) END, 1) AS coverage
        FROM (SELECT *, year(day) AS year FROM days WHERE {}) d GROUP BY platform, variable, year, d.step, units)",
                                          inquiry.ofDays());
    inquiry.database.run("CREATE TABLE available AS " + query);
    const auto count = [&](const char* column) {
        return inquiry.database.number(std::format("SELECT count(DISTINCT {}) FROM available", column));
    };
    const char* row = count("platform") == 1                        ? "variable"
                      : count("platform") * count("variable") <= 12 ? "platform || ' ' || variable"
                                                                    : "platform";
    return {.table = inquiry.database.table("FROM available ORDER BY ALL"),
            .notes = inquiry.notes(),
            .plot = {Plot::Kind::Image,
                     "year",
                     {"name"},
                     "",
                     "coverage",
                     "Share of the year",
                     "%",
                     inquiry.database.table(std::format(R"(
                        SELECT year, name, 100 * coverage AS coverage
                        FROM (SELECT unnest(range(min(year) - 1, max(year) + 2)) AS year FROM available) CROSS JOIN (SELECT DISTINCT {0} AS name FROM available ORDER BY 1 LIMIT 300)
                        LEFT JOIN (SELECT year, {0} AS name, max(coverage) AS coverage FROM available GROUP BY ALL) USING (year, name) ORDER BY name DESC, year)",
                                                        row))}};
}

struct Key {
    std::string name;
    std::string sql;  // of the local time `at`
    bool isWithinDays = false;
};

const std::vector<Key> keys = {{"platform", "platform"},
                               {"variable", "variable"},
                               {"year", "strftime(date_trunc('year', moment), '%Y')"},
                               {"month", "strftime(date_trunc('month', moment), '%Y-%m')"},
                               {"day", "moment::DATE"},
                               {"hour", "date_trunc('hour', moment)", true},
                               {"month-of-year", "month(moment)"},
                               {"hour-of-day", "hour(moment)", true}};

class Rollup {
public:
    explicit Rollup(const Inquiry& inquiry) : inquiry_(inquiry) {
        for (const std::string& name : split(inquiry.arguments.text("by"), ", ")) add(name);
        if (inquiry.arguments.has("across")) add(inquiry.arguments.text("across"));
        for (const std::string& name : statistics_) {
            if (!isOneOf(name, {"count", "mean", "min", "max", "median", "sum"}))
                throw Error("--stat cannot be '" + name + "'",
                            "choose from count, mean, min, max, median and sum");
        }
        const bool isWithinDays = [&] {
            const Interval span =
                inquiry.arguments.has("time") ? datesIn(inquiry.arguments.text("time")) : Interval();
            return std::fmod(span.begin, secondsPerDay) != 0 || std::fmod(span.end, secondsPerDay) != 0;
        }();
        isRaw_ = isWithinDays || std::ranges::any_of(by_, &Key::isWithinDays) ||
                 std::ranges::count(statistics_, "median") > 0;
    }

    Result result() const {
        Result result = {inquiry_.database.table(query()), "", inquiry_.notes()};
        if (result.table.rows.empty())
            throw Error("no measurement is left", "widen --time, or see `fluxscope availability`");
        // Variables, units and steps are never mixed, but a step that all share says nothing.
        dropIfSame(result.table, "step");
        result.plot = plotOf(result.table);
        if (inquiry_.arguments.has("across"))
            result.table =
                pivoted(result.table, columnOf(result.table, inquiry_.arguments.text("across") == "site"
                                                                 ? "platform"
                                                                 : inquiry_.arguments.text("across")));
        return result;
    }

private:
    void add(const std::string& given) {
        const std::string name = given == "site" ? "platform" : given;
        if (std::ranges::count(by_, name, &Key::name) > 0) return;
        if (const auto found = std::ranges::find(keys, name, &Key::name); found != keys.end())
            return by_.push_back(*found);
        const std::vector<std::string> known =
            inquiry_.database.texts("SELECT DISTINCT attribute FROM sites ORDER BY 1");
        if (!std::ranges::binary_search(known, name))
            throw Error("nothing can be rolled up by " + name,
                        "choose from site, variable, year, month, day, hour, month-of-year, hour-of-day" +
                            (known.empty() ? "" : ", " + join(known)));
        // Of several rows that say the same for a time, one counts.
        joins_ += std::format(
            R"( LEFT JOIN (SELECT DISTINCT platform AS site, value, valid_from, valid_until FROM sites WHERE attribute = {1}) s{0} ON s{0}.site = platform
            AND moment >= coalesce(s{0}.valid_from, '-infinity') AND moment < coalesce(s{0}.valid_until, 'infinity'))",
            by_.size(), sqlText(name));
        by_.push_back({name, std::format("s{}.value", by_.size())});
    }

    std::string query() const {
        std::vector<std::string> columns, values;
        for (const Key& key : by_) columns.push_back(key.sql + " AS " + sqlName(key.name));
        if (std::ranges::count(by_, "variable", &Key::name) == 0) columns.emplace_back("variable");
        static const std::map<std::string, std::string> sql = {
            {"count", "sum(n)"},     {"mean", "sum(total) / sum(n)"}, {"min", "min(minimum)"},
            {"max", "max(maximum)"}, {"median", "median(total)"},     {"sum", "sum(total)"}};
        for (const std::string& name : statistics_) values.push_back(sql.at(name) + " AS " + name);
        const auto uses = [&](const char* name) { return std::ranges::count(by_, name, &Key::name) > 0; };
        // Days are first gathered into months or years, which are few, so that naming them is quick.
        const std::string unit = uses("day") || !joins_.empty()           ? "day"
                                 : uses("month") || uses("month-of-year") ? "month"
                                                                          : "year";
        const std::string rows = isRaw_
                                     ? "SELECT platform, variable, units, step_of(seconds) AS step, "
                                       "local_time(time, utc_offset) AS moment, 1 AS n, value AS total, "
                                       "value AS minimum, value AS maximum FROM measurements WHERE " +
                                           inquiry_.ofMeasurements()
                                     : std::format(
                                           "SELECT platform, variable, units, step, date_trunc('{}', day) AS "
                                           "moment, sum(n) AS n, sum(total) AS total, min(minimum) AS "
                                           "minimum, max(maximum) AS maximum FROM days WHERE {} GROUP BY ALL",
                                           unit, inquiry_.ofDays());
        return std::format(
            "SELECT * REPLACE (step_name(step) AS step) FROM (SELECT {}, step, units, {} FROM ({}) m{} GROUP "
            "BY ALL) ORDER BY ALL",
            join(columns), join(values), rows, joins_);
    }

    static void dropIfSame(Table& table, const std::string& name) {
        const int column = columnOf(table, name);
        if (std::ranges::any_of(table.rows,
                                [&](const auto& row) { return row[column] != table.rows[0][column]; }))
            return;
        table.columns.erase(table.columns.begin() + column);
        for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + column);
    }

    // Of one variable: along the last key, with a line or bars for each value of the other.
    Plot plotOf(const Table& table) const {
        const auto first = [&](const char* name) { return table.rows[0][columnOf(table, name)]; };
        std::vector<Key> varying = by_;
        std::erase_if(varying, [](const Key& key) { return key.name == "variable"; });
        const auto isOther = [&](const auto& row) {
            return row[columnOf(table, "variable")] != first("variable") ||
                   row[columnOf(table, "units")] != first("units");
        };
        if (varying.empty() || varying.size() > 2 || columnOf(table, "step") >= 0 ||
            std::ranges::any_of(table.rows, isOther) || table.rows.size() > 50'000)
            return {};
        const std::string value = std::ranges::count(statistics_, "mean") > 0 ? "mean" : statistics_[0],
                          along = varying.back().name;
        const bool isTime = isOneOf(along, {"year", "month", "day", "hour"});
        Plot plot = {isTime || contains(along, "-of-") ? Plot::Kind::Lines : Plot::Kind::Bars,
                     isTime ? "time" : along,
                     {value},
                     "name",
                     "",
                     std::get<std::string>(first("variable")),
                     value == "count" ? "" : std::get<std::string>(first("units"))};
        plot.table.columns = {"name", plot.x, value};
        for (const std::vector<Cell>& row : table.rows)
            plot.table.rows.push_back(
                {varying.size() == 1 ? "" : textOf(row[columnOf(table, varying[0].name)]),
                 row[columnOf(table, along)], row[columnOf(table, value)]});
        return plot;
    }

    static std::string textOf(const Cell& cell) {
        return cell.index() == 0 ? numberText(std::get<double>(cell)) : std::get<std::string>(cell);
    }

    Table pivoted(const Table& table, int across) const {
        const size_t keyCount = table.columns.size() - statistics_.size();
        std::map<Cell, size_t> places;
        for (const std::vector<Cell>& row : table.rows) places.emplace(row[across], 0);
        if (places.size() > 1000)
            throw Error("--across would give " + counted(places.size(), "column"), "put it in --by");
        Table wide = {{table.columns.begin(), table.columns.begin() + keyCount}};
        wide.columns.erase(wide.columns.begin() + across);
        for (auto& [value, place] : places) {
            place = wide.columns.size();
            for (const std::string& name : statistics_)
                wide.columns.push_back(textOf(value) + (statistics_.size() > 1 ? " " + name : ""));
        }
        std::map<std::vector<Cell>, std::vector<Cell>> rows;
        for (const std::vector<Cell>& row : table.rows) {
            std::vector<Cell> key(row.begin(), row.begin() + keyCount);
            key.erase(key.begin() + across);
            std::vector<Cell>& own = rows.try_emplace(key, key).first->second;
            own.resize(wide.columns.size(), NAN);
            std::copy(row.begin() + keyCount, row.end(), own.begin() + places[row[across]]);
        }
        for (auto& [key, row] : rows) wide.rows.push_back(std::move(row));
        return wide;
    }

    const Inquiry& inquiry_;
    std::vector<Key> by_;
    std::vector<std::string> statistics_ = split(inquiry_.arguments.text("stat"), ", ");
    std::string joins_;
    bool isRaw_ = false;
};

const std::array registrations = {
    Registration({.name = "availability",
                  .summary = "How much of each year a library has, for each platform and variable",
                  .parameters = {observedParameter(false), platformParameter(), datesParameter("local time"),
                                 flagsParameter(), versionParameter()},
                  .plan = inquiring(availability),
                  .reads = Operation::Reads::Library}),
    Registration(
        {.name = "rollup",
         .summary =
             "Statistics of a library's measurements, by site, site attribute, variable and local time",
         .parameters = {observedParameter(false),
                        platformParameter(),
                        datesParameter("local time"),
                        {.name = "by",
                         .help = "The rows: any of site, year, month, day, hour, month-of-year, hour-of-day, "
                                 "or an attribute such as IGBP",
                         .fallback = "site,year"},
                        {.name = "across",
                         .help = "One more of those, or variable, whose values become columns"},
                        {.name = "stat",
                         .help = "Any of count, mean, min, max, median and sum",
                         .fallback = "count,mean,min,max"},
                        flagsParameter(),
                        versionParameter()},
         .plan = inquiring([](const Inquiry& inquiry) { return Rollup(inquiry).result(); }),
         .reads = Operation::Reads::Library})};

}  // namespace
}  // namespace fluxscope
