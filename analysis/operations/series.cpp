// One observed variable through time: as it is, by day and hour, and summed over years.
#include <format>

#include "analysis/library/inquiry.h"
#include "data/core/text.h"
#include "data/units/carbon_flux.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// A variable may be there both by the half hour and by the month, and then in other units.
std::string atFinestStep(const Inquiry& inquiry, std::string& units, std::vector<std::string>& notes) {
    inquiry.onlyOne("variable", "name one");
    const Table kinds = inquiry.database.table("SELECT DISTINCT step, units, step >= 86400 FROM days WHERE " +
                                               inquiry.ofDays() + " ORDER BY ALL");
    if (kinds.rows.empty())
        throw Error("no measurement is left", "widen --time, or see `fluxscope availability`");
    const std::vector<Cell>& finest = kinds.rows[0];
    const bool isFine = std::get<double>(finest[0]) < secondsPerDay;
    for (const std::vector<Cell>& kind : kinds.rows) {
        if ((isFine ? kind[2] == finest[2] : kind[0] == finest[0]) && kind[1] != finest[1])
            throw Error(std::format("these measurements are in '{}' and in '{}'",
                                    std::get<std::string>(finest[1]), std::get<std::string>(kind[1])),
                        "choose a --platform, or correct their units");
    }
    if (isFine ? kinds.rows.back()[2] != finest[2] : kinds.rows.size() > 1)
        notes.emplace_back("The library also has it at longer steps, which are left out.");
    units = std::get<std::string>(finest[1]);
    return isFine ? "seconds < 86400" : "step_of(seconds) = " + numberText(std::get<double>(finest[0]));
}

Result series(const Inquiry& inquiry) {
    Result result = {
        .notes = inquiry.notes(),
        .plot = {Plot::Kind::Dense, "time", {"value"}, "platform", "", inquiry.arguments.text("var")}};
    const std::string step = atFinestStep(inquiry, result.plot.units, result.notes);
    const bool hasDepths = inquiry.database.number("SELECT 1 FROM measurements WHERE depth IS NOT NULL AND " +
                                                   inquiry.ofMeasurements()) == 1;
    result.table = inquiry.database.table(
        std::format("SELECT platform, time, {} value FROM measurements WHERE {} AND {} ORDER BY ALL",
                    hasDepths ? "depth," : "", inquiry.ofMeasurements(), step));
    result.notes.push_back("Times are UTC, at the start of each record." +
                           (result.plot.units.empty() ? "" : " Values are in " + result.plot.units + "."));
    return result;
}

Result fingerprint(const Inquiry& inquiry) {
    Result result = {
        .notes = inquiry.notes(),
        .plot = {Plot::Kind::Image, "time", {"hour"}, "", "value", inquiry.arguments.text("var")}};
    inquiry.onlyOne("platform", "choose one with --platform");
    if (atFinestStep(inquiry, result.plot.units, result.notes) != "seconds < 86400")
        throw Error("it has no records that are shorter than a day", "see `fluxscope series`");
    const std::string chosen = inquiry.ofMeasurements() + " AND seconds < 86400";
    const double longest = inquiry.database.number("SELECT max(seconds) FROM measurements WHERE " + chosen);
    inquiry.database.run(std::format(
        R"(CREATE TABLE cells AS SELECT moment::DATE AS day, floor(epoch(moment::TIME) / {0}) AS slot, avg(value) AS value
        FROM (SELECT local_time(time, utc_offset) AS moment, value FROM measurements WHERE {1}) GROUP BY ALL)",
        longest == 0 ? 3600 : std::max(longest, 1800.0), chosen));
    result.table =
        inquiry.database.table(std::format(R"(SELECT day AS time, (slot + 0.5) * {0} / 3600 AS hour, value
        FROM (SELECT unnest(generate_series(min(day), max(day), INTERVAL 1 DAY))::DATE AS day FROM cells) CROSS JOIN (SELECT unnest(range(ceil(86400 / {0})::INT)) AS slot)
        LEFT JOIN cells USING (day, slot) ORDER BY ALL)",
                                           longest == 0 ? 3600 : std::max(longest, 1800.0)));
    result.notes.emplace_back("Days and hours are in the site's standard time.");
    return result;
}

// To g C m⁻² in a record.
std::string carbonSql(const std::string& units) {
    const std::optional<ParsedUnits> parsed = parseUnits(units);
    const std::optional<double> moles = conversionFactor(units, "mol m-2 s-1"),
                                grams = conversionFactor(units, "g m-2 s-1");
    if (!moles && !(grams && parsed->substance != Substance::Unstated))
        throw Error(
            units.empty() ? "its units are not known" : units + " is not a flux of carbon",
            "state them with `fluxscope correct --units-are`, such as 'umol m-2 s-1' or 'g C m-2 d-1'");
    const double factor =
        moles ? *moles * carbonGramsPerMole
              : *grams * (parsed->substance == Substance::Carbon ? 1 : carbonGramsPerMole / co2GramsPerMole);
    // What is given for its own year or month is the sum over that.
    return std::format("value * {} * CASE WHEN step = {} THEN step ELSE seconds END", numberText(factor),
                       parsed->yearPower != 0    ? 31557600
                       : parsed->monthPower != 0 ? 2629800
                                                 : -1);
}

// Gap-filled values count whatever their quality, but not those that a correction has flagged.
Result annual(const Inquiry& inquiry) {
    const std::string variable = inquiry.onlyOne("variable", "name one"),
                      quantity = inquiry.quantityOf(variable);
    if (!isOneOf(quantity, {"", "NEE", "GPP", "RECO", "FC", "SC", "FCH4"}))
        throw Error(variable + " is not a flux of carbon", "see `fluxscope rollup`");
    std::string carbon = "CASE";
    for (const std::string& units :
         inquiry.database.texts("SELECT DISTINCT units FROM days WHERE " + inquiry.named()))
        carbon += std::format(" WHEN units = {} THEN {}", sqlText(units), carbonSql(units));
    Table table = inquiry.database.table(std::format(R"(
        SELECT platform, year::VARCHAR AS period, step_name(step) AS step, CASE WHEN coverage = 1 AND breaks = 0 THEN carbon END AS carbon_gC_per_m2, coverage, count
        FROM (SELECT platform, year, step, fsum({} END) AS carbon, count(*) AS count, count_if(coalesce(epoch(time) <> last_end, false)) AS breaks, sum(seconds) / (86400 * dayofyear(make_date(year, 12, 31))) AS coverage
              FROM (SELECT *, year(local_time(time, utc_offset)) AS year, step_of(seconds) AS step,
                           lag(epoch(time) + seconds) OVER (PARTITION BY platform, year, step ORDER BY time) AS last_end
                    FROM measurements WHERE {} AND (good IS NOT false OR quality IS NOT NULL)) GROUP BY platform, year, step)
        ORDER BY ALL)",
                                                     carbon, inquiry.ofMeasurements()));
    const auto gappy = std::ranges::count_if(
        table.rows, [](const auto& row) { return std::isnan(std::get<double>(row[3])); });
    double best = 0;
    for (const std::vector<Cell>& row : table.rows) best = std::max(best, std::get<double>(row[4]));
    if (gappy == std::ssize(table.rows))
        throw Error(std::format("{} has no year that its records cover just once; the fullest is {}% covered",
                                variable, numberText(100 * best, 4)),
                    best >= 1 ? "correct the times of those that overlap"
                              : "import a gap-filled series, since gaps fall mostly at night and a sum over "
                                "them is biased");
    Result result = {
        table,
        "",
        {"Years are in the site's standard time. The sign is that of " + variable + "."},
        {Plot::Kind::Bars, "period", {"carbon_gC_per_m2"}, "platform", "", variable, "g C m-2 yr-1"}};
    if (gappy > 0)
        result.notes.push_back("No sum is given for " + counted(gappy, "year") + " with gaps or repeats.");
    return result;
}

Operation ofOneVariable(std::string name, std::string summary, const Answer& answer, bool heedsFlags) {
    std::vector parameters = {observedParameter(true), platformParameter(), datesParameter("local time"),
                              versionParameter()};
    if (heedsFlags) parameters.insert(parameters.end() - 1, flagsParameter());
    return {std::move(name), std::move(summary), parameters, inquiring(answer), Operation::Reads::Library};
}

const std::array registrations = {
    Registration(ofOneVariable("series", "Every value of an observed variable, through time", series, true)),
    Registration(ofOneVariable(
        "fingerprint", "An observed variable at one site, by day and by hour of the day", fingerprint, true)),
    Registration(ofOneVariable(
        "annual", "The carbon that a tower's flux adds up to in each year that has no gaps", annual, false))};

}  // namespace
}  // namespace fluxscope
