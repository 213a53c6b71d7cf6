#include "analysis/library/differences.h"

#include <format>

namespace fluxscope {

std::string sameMeasurement() {
    return "a.platform = b.platform AND a.variable = b.variable AND a.time = b.time AND a.seconds = "
           "b.seconds "
           "AND a.depth IS NOT DISTINCT FROM b.depth";
}

// Rows may repeat, so those that are left on each side are paired in order.
std::string differencesOf(const std::string& before, const std::string& after) {
    constexpr const char* only = R"((
        SELECT *, row_number() OVER (PARTITION BY platform, variable, time, seconds, depth ORDER BY value) AS nth
        FROM (FROM {} EXCEPT ALL FROM {})))";
    return std::format(R"(
        SELECT coalesce(a.platform, b.platform) AS platform, coalesce(a.variable, b.variable) AS variable,
               coalesce(a.time, b.time) AS time, coalesce(a.depth, b.depth) AS depth,
               CASE WHEN a.nth IS NULL THEN 'added' WHEN b.nth IS NULL THEN 'removed' ELSE 'changed' END AS change,
               a.value AS before, b.value AS after
        FROM {} a FULL JOIN {} b ON {} AND a.nth = b.nth)",
                       std::format(only, before, after), std::format(only, after, before), sameMeasurement());
}

std::string differencesOfSites(const std::string& before, const std::string& after) {
    constexpr const char* only =
        "SELECT platform, attribute, '{}' AS change, value FROM (SELECT * EXCLUDE group_id FROM {} EXCEPT "
        "SELECT * EXCLUDE group_id FROM {})";
    return std::format(only, "removed", before, after) + " UNION ALL " +
           std::format(only, "added", after, before);
}

}  // namespace fluxscope
