// A library in a scratch folder, and tables to fill it with.
#pragma once

#include <format>

#include "data/core/text.h"
#include "data/time/calendar.h"
#include "tests/analysis/made_fields.h"
#include "tests/app/programs.h"
#include "tests/remote/fixtures.h"

namespace fluxscope::test {

struct Shelf {
    std::string folder = scratchPath("a 'lib' [1]");

    Result ask(const std::string& name, const Options& options = {}) const {
        const Invocation invocation = {name, {{folder}}, options};
        return runOperation(invocation, openSourceOf(invocation));
    }

    Result import(const std::string& file, const Options& options = {}) const {
        const Invocation invocation = {"import", {{file}}, plus(options, {{"into", folder}})};
        return runOperation(invocation, openSourceOf(invocation));
    }

    // Without its headings, and with | between its rows.
    std::string sql(const std::string& query, const std::string& version = "latest") const {
        return rowsOf(ask("sql", {{"query", query}, {"version", version}}));
    }

    static std::string rowsOf(const Result& result) {
        const std::vector<std::string> lines = split(csvOf(result), "\n");
        return join(std::span(lines).subspan(1), "|");
    }

    std::string faultOfImport(const std::string& text, const Options& options = {{"utc-offset", "0"}}) const {
        return errorOf([&] { import(textFile(text), options); }).what();
    }
};

inline std::string compactTime(double seconds) {
    return join(split(isoTime(Calendar::Standard, seconds), "-T:"), "").substr(0, 12);
}

// AmeriFlux BASE from 2010 on. `cells` gives a row's values from the local days since then, at its middle.
inline std::string towerText(const std::string& headings, int days,
                             const std::function<std::string(double day)>& cells) {
    const double start = toSeconds(Calendar::Standard, {2010});
    std::string text = "TIMESTAMP_START,TIMESTAMP_END," + headings + "\n";
    for (int n = 0; n < 48 * days; ++n)
        text += std::format("{},{},{}\n", compactTime(start + 1800.0 * n),
                            compactTime(start + 1800.0 * (n + 1)), cells((n + 0.5) / 48));
    return text;
}

inline std::string siteText(const std::string& site, LonLat place, double utcOffset,
                            const std::string& igbp) {
    return std::format(
        "SITE_ID,GROUP_ID,VARIABLE_GROUP,VARIABLE,DATAVALUE\n{0},1,GRP_LOCATION,LOCATION_LONG,{1}\n{0},1,GRP_"
        "LOCATION,LOCATION_LAT,{2}\n"
        "{0},2,GRP_UTC_OFFSET,UTC_OFFSET,{3}\n{0},3,GRP_IGBP,IGBP,{4}\n",
        site, place.lon, place.lat, utcOffset, igbp);
}

}  // namespace fluxscope::test
