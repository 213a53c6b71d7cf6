// Looks for the usual faults of observations. docs/library.md gives each rule.
#include <format>

#include "analysis/import/vocabulary.h"
#include "analysis/library/inquiry.h"
#include "analysis/library/observed_units.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

// Each gives rows of platform, variable, first, last, count, finding and remedy, from the days that are
// `chosen`.
// A series is cut where it jumps as a change between the two scales would make it.
constexpr const char* fahrenheit = R"(
    WITH means AS (
        SELECT *, total / n AS mean, lag(total / n) OVER (PARTITION BY platform, variable, step ORDER BY day) AS before
        FROM chosen WHERE is_celsius AND quantity IN ('TA', 'TS', 'T_SONIC', 'T_CANOPY', 'SST', 'temperature')),
    runs AS (
        SELECT platform, variable, least(any_value(most), 45) AS most, max(mean) AS high, avg(mean) AS middle,
               count(*) AS days, min(day) AS first, max(day) AS last, sum(n) AS count, count_if(mean > least(most, 45)) AS hot
        FROM (SELECT *, count_if(coalesce(abs(mean - before) > greatest(15, 2 * abs((greatest(mean, before) - 32) / 1.8 - least(mean, before))), false))
                        OVER (PARTITION BY platform, variable, step ORDER BY day) AS run FROM means)
        GROUP BY platform, variable, step, run)
    SELECT platform, variable, first, last, count,
           format('Daily means reach {:.0f}, which as Fahrenheit is {:.0f} °C.', high, (high - 32) / 1.8), '--units-are degF --units degC'
    FROM runs LEFT JOIN (SELECT platform, max(try_cast(value AS DOUBLE)) AS usual FROM sites WHERE attribute = 'MAT' GROUP BY ALL) USING (platform)
    WHERE (high - 32) / 1.8 <= most AND (hot >= least(3, days) OR (days >= 300 AND middle - usual > 10 AND abs((middle - 32) / 1.8 - usual) < 4)))";

// Solar noon is off the mean by the equation of time, here after Spencer (1971).
constexpr const char* clock = R"(
    WITH whole_days AS (
        SELECT platform, variable, moment::DATE AS day, count(*) AS n, any_value(lon) AS lon, any_value(utc_offset) AS zone,
               sum(greatest(value, 0) * sin(turn)) AS x, sum(greatest(value, 0) * cos(turn)) AS y
        FROM (SELECT *, local_time(time, utc_offset) AS moment, 2 * pi() * (epoch(moment::TIME) + seconds / 2) / 86400 AS turn FROM measurements
              WHERE variable IN (@) AND seconds <= 3600 AND good IS NOT false AND platform IN (SELECT platform FROM chosen))
        GROUP BY ALL HAVING greatest(sum(seconds) / 86400, count(DISTINCT hour(moment)) / 24 * (max(seconds) = 0)::INT) >= 0.95),
    months AS (
        SELECT platform, variable, min(day) AS first, max(day) AS last, sum(n) AS n, bool_and(lon IS NOT NULL) AS is_placed,
               atan2(sum(x * cos(noon) - y * sin(noon)), sum(y * cos(noon) + x * sin(noon))) * 12 / pi() AS late
        FROM (SELECT *, 2 * pi() * (dayofyear(day) - 1) / 365 AS b, pi() + coalesce(zone - lon / 15, 0) * pi() / 12
                        - (0.000075 + 0.001868 * cos(b) - 0.032077 * sin(b) - 0.014615 * cos(2 * b) - 0.040849 * sin(2 * b)) AS noon FROM whole_days)
        GROUP BY platform, variable, date_trunc('month', day) HAVING count(*) >= 5 AND hypot_of(sum(x), sum(y)) > 5 * sum(n)),
    runs AS (SELECT *, row_number() OVER (PARTITION BY platform, variable ORDER BY first) - row_number() OVER (PARTITION BY platform, variable, off ORDER BY first) AS run
             FROM (SELECT *, CASE WHEN abs(late) > CASE WHEN is_placed THEN 0.7 ELSE 1.5 END THEN sign(late) ELSE 0 END AS off FROM months))
    SELECT platform, variable, min(first), max(last), sum(n),
           format('Radiation peaks {:.1f} h {} {}.', abs(median(late)), CASE WHEN off > 0 THEN 'after' ELSE 'before' END, CASE WHEN bool_and(is_placed) THEN 'solar noon' ELSE '12:00; the site''s longitude is not known' END),
           format('--shift {:g}', -round(median(late)))
    FROM runs WHERE off <> 0 GROUP BY platform, variable, off, run)";

constexpr const char* range = R"(
    SELECT platform, variable, min(local_time(time, utc_offset))::DATE, max(local_time(time, utc_offset))::DATE, count(*),
           format('These run from {:g} to {:g}, where {:g} to {:g} is usual.', min(value), max(value), any_value(least), any_value(most)),
           format('--flag bad --outside {:g},{:g}', any_value(least), any_value(most))
    FROM measurements m JOIN (SELECT DISTINCT platform, variable, units AS own, least, most FROM chosen WHERE is_known AND (minimum < least OR maximum > most)) USING (platform, variable)
    WHERE variable IN (@) AND units IS NOT DISTINCT FROM own AND good IS NOT false AND (value < least OR value > most) GROUP BY platform, variable, own)";

// A month that is absent is filled from the other years.
constexpr const char* gaps = R"(
    WITH months AS (SELECT platform, variable, step, units, year(day) AS year, month(day) AS month, sum(n) AS n, sum(total) / sum(n) AS mean, min(day) AS first, max(day) AS last
                    FROM chosen WHERE step > 0 AND step <= 2629800 GROUP BY ALL),
    usual AS (SELECT platform, variable, step, units, month, avg(mean) AS usual FROM months GROUP BY ALL),
    years AS (SELECT y.platform, y.variable, min(m.first) AS first, max(m.last) AS last, sum(m.n) AS n, count(m.mean) AS present, count(*) AS known,
                     sum(m.n * m.mean) / sum(m.n) AS plain, avg(coalesce(m.mean, u.usual)) AS even, stddev_pop(coalesce(m.mean, u.usual)) AS swing
              FROM (SELECT DISTINCT platform, variable, step, units, year FROM months) y
              JOIN usual u ON (u.platform, u.variable, u.step, u.units) IS NOT DISTINCT FROM (y.platform, y.variable, y.step, y.units)
              LEFT JOIN months m ON (m.platform, m.variable, m.step, m.units, m.year, m.month) IS NOT DISTINCT FROM (y.platform, y.variable, y.step, y.units, y.year, u.month)
              GROUP BY y.platform, y.variable, y.step, y.units, y.year)
    SELECT platform, variable, first, last, n,
           CASE WHEN known < 11 THEN format('The year''s mean is of only {} months.', present)
                ELSE format('The year''s mean is {:.4g}, but {:.4g} with each month weighted alike.', plain, even) END, ''
    FROM years WHERE CASE WHEN known < 11 THEN present >= 3 ELSE abs(plain - even) > 0.15 * swing AND swing > 1e-9 * abs(even) END)";

// The days of the variables that the vocabulary knows, with their usual range in their own units.
void chooseDays(const Inquiry& inquiry) {
    const Vocabulary vocabulary(inquiry.library.folder());
    std::vector<std::string> rows = {
        "(NULL::VARCHAR, NULL::VARCHAR, NULL::VARCHAR, NULL::DOUBLE, NULL::DOUBLE, false, false)"};
    for (const std::vector<Cell>& row :
         inquiry.database
             .table("SELECT variable, units, max(quantity) FROM (SELECT DISTINCT variable, units FROM days) "
                    "JOIN variables USING (variable) WHERE quantity IS NOT NULL GROUP BY ALL")
             .rows) {
        const std::string &units = std::get<std::string>(row[1]), &quantity = std::get<std::string>(row[2]);
        const Term* term = vocabulary.rangeOf(quantity);
        const auto conversion = !term                 ? std::nullopt
                                : term->units.empty() ? Conversion()
                                                      : conversionBetween(term->units, units);
        const auto limit = [&](double value, const char* none) {
            const Conversion own = conversion.value_or(Conversion());
            return std::isnan(value) ? none : numberText(value * own.factor + own.offset, 9) + "::DOUBLE";
        };
        const auto celsius = conversionBetween(units, "degC");
        rows.push_back(std::format("({}, {}, {}, {}, {}, {}, {})", sqlText(std::get<std::string>(row[0])),
                                   sqlText(units), sqlText(quantity),
                                   limit(term ? term->least : NAN, "'-inf'::DOUBLE"),
                                   limit(term ? term->most : NAN, "'inf'::DOUBLE"), conversion.has_value(),
                                   units.empty() || (celsius && celsius->offset == 0)));
    }
    inquiry.database.run(
        std::format("CREATE TABLE chosen AS SELECT * EXCLUDE (name, own) FROM days JOIN (VALUES {}) "
                    "known(name, own, quantity, least, most, is_known, is_celsius) "
                    "ON variable = name AND coalesce(units, '') = own WHERE good IS NOT false AND {}",
                    join(rows), inquiry.named()));
}

Result check(const Inquiry& inquiry) {
    chooseDays(inquiry);
    inquiry.database.run("CREATE MACRO hypot_of(x, y) AS sqrt(x * x + y * y)");
    // By name, so that the files of other variables are skipped.
    const auto forVariables = [&](std::string query, const std::string& condition) {
        const std::string list =
            sqlList(inquiry.database.texts("SELECT DISTINCT variable FROM chosen WHERE " + condition));
        return query.replace(query.find('@'), 1, list.size() == 2 ? "NULL" : list.substr(1, list.size() - 2));
    };
    Result result = {{{"check", "platform", "variable", "first", "last", "count", "finding", "correction"}}};
    for (const auto& [name, query] : std::initializer_list<std::pair<std::string, std::string>>{
             {"fahrenheit", fahrenheit},
             {"clock",
              forVariables(clock, "quantity IN ('SW_IN', 'PPFD_IN') AND NOT contains(variable, '_ERA')")},
             {"range", forVariables(range, "is_known AND (minimum < least OR maximum > most)")},
             {"gaps", gaps}}) {
        for (std::vector<Cell>& row : inquiry.database.table("FROM (" + query + ") ORDER BY ALL").rows) {
            row.insert(row.begin(), name);
            const auto word = [&](size_t column) { return shellWord(std::get<std::string>(row[column])); };
            auto& remedy = std::get<std::string>(row.back());
            if (!remedy.empty())
                remedy = std::format("fluxscope correct {} --platform {}{} --time {}/{} {}",
                                     shellWord(inquiry.library.folder()), word(1),
                                     name == "clock" ? "" : " --var " + word(2), word(3), word(4), remedy);
            result.table.rows.push_back(std::move(row));
        }
    }
    result.notes.push_back(std::format(
        "Checked the {} that the vocabulary knows, and found {}.",
        counted(inquiry.database.number("SELECT count(DISTINCT variable) FROM chosen"), "variable"),
        result.table.rows.empty() ? "nothing" : counted(result.table.rows.size(), "thing") + " to look at"));
    return result;
}

const Registration registration({
    .name = "check",
    .summary = "Looks in a library for Fahrenheit taken for Celsius, wrong clocks, values out of range, and "
               "means that gaps bias",
    .parameters = {observedParameter(false), platformParameter(), versionParameter()},
    .plan = inquiring(check),
    .reads = Operation::Reads::Library,
});

}  // namespace
}  // namespace fluxscope
