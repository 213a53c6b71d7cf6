#include "analysis/chemistry/mesaa_fit.h"

#include "analysis/inputs/quantity.h"
#include "analysis/statistics/trends.h"
#include "data/core/text.h"
#include "data/table/text_table.h"
#include "data/time/periods.h"

namespace fluxscope {
namespace {

const TextTable::Names pco2Names = {"pco2", "pco2_sea", "pco2_sw", "pco2sw"};
const TextTable::Names temperatureNames = {"sst", "temperature", "temp"};
const TextTable::Names salinityNames = {"salinity", "sss", "sal"};
const TextTable::Names chlorophyllNames = {"chl", "chlorophyll", "chla", "chl_a", "chlor_a"};
const TextTable::Names cdomNames = {"cdom", "acdom", "a_cdom"};

const TextTable::Names cruiseNames = {"platform", "cruise", "expocode"};

// Neighbours on one cruise are alike, so only a whole cruise that the fit has not seen can test it. `xx` and
// `xy` are the sums over all.
std::string skillOnHeldOut(const std::map<std::string, std::vector<std::pair<double, double>>>& cruises,
                           double xx, double xy) {
    double count = 0, sum = 0, squares = 0;
    for (const auto& [name, rows] : cruises) {
        double ownXx = 0, ownXy = 0;
        for (const auto& [x, y] : rows) ownXx += x * x, ownXy += x * y;
        if (xx - ownXx <= 1e-12 * xx)
            return "Its skill on new data is not known: that takes a column platform, and two or more "
                   "cruises with blooms.";
        for (const auto& [x, y] : rows) {
            const double residual = y - x * (xy - ownXy) / (xx - ownXx);
            ++count, sum += residual, squares += residual * residual;
        }
    }
    return "With each of " + counted(cruises.size(), "cruise") +
           " held out in turn from the fit of --biology, the RMSE is " +
           numberText(std::sqrt(squares / count), 3) + " µatm and the bias " + numberText(sum / count, 3) +
           " µatm.";
}

class Fitter {
public:
    explicit Fitter(const Arguments& arguments)
        : arguments_(arguments),
          table_(arguments.text("fit"), {"salinity", "sss", "sal", "pco2", "cdom", "acdom"}) {}

    MesaaFit fit() && {
        if (table_.hasTimes()) {
            for (const Interval time : table_.times()) {
                fit_.months.insert(monthOf(Calendar::Standard, (time.begin + time.end) / 2));
                years_.push_back(decimalYear(Calendar::Standard, (time.begin + time.end) / 2));
            }
        }
        if (arguments_.has("cdom") && !(has("s0") && has("s1"))) fitSalinity();
        fitEndMembers("alkalinity", {"alkalinity", "ta", "talk"});
        fitEndMembers("dic", {"dic", "tco2"});
        if (!has("biology")) fitBiology();
        if (fit_.options.empty())
            throw Error("there is nothing left to fit to " + table_.path(), "leave out --fit, or --biology");
        return std::move(fit_);
    }

private:
    bool has(const std::string& name) const { return arguments_.has(name) || fit_.options.contains(name); }

    double number(const std::string& name) const {
        const auto value =
            parseNumber(fit_.options.contains(name) ? fit_.options.at(name) : arguments_.text(name));
        if (!value) throw Error("the fit needs --" + name + " as a number", "give one");
        return *value;
    }

    void take(const std::string& name, double value) {
        if (has(name)) return;
        fit_.options[name] = numberText(value, 7);
        said_.push_back("--" + name + " " + fit_.options[name]);
    }

    void report(size_t count, double rmse, const std::string& units) {
        fit_.notes.push_back("Fitted to " + counted(count, "observation") + ", with an RMSE of " +
                             numberText(rmse, 3) + units + ": " + join(std::exchange(said_, {}), " ") + ".");
    }

    TrendFit lineThrough(const std::vector<double>& x, const std::vector<double>& y,
                         const std::string& what) const {
        Series series;
        for (size_t row = 0; row < x.size(); ++row) {
            if (std::isfinite(x[row] + y[row])) series.add(x[row], y[row]);
        }
        const TrendFit line = leastSquares(series, false);
        if (std::isnan(line.slope))
            throw Error(table_.path() + " has too few different rows to fit " + what, "give three or more");
        return line;
    }

    void fitSalinity() {
        if (has("s0") || has("s1")) throw Error("--s0 and --s1 are fitted together", "give both or neither");
        const bool isExponential = arguments_.text("cdom-law") == "exponential";
        std::vector<double> salinity = columnIn(quantities::salinity, table_, salinityNames);
        for (double& value : salinity) value = isExponential ? std::log(value) : value;
        const TrendFit line =
            lineThrough(columnIn(quantities::absorption, table_, cdomNames), salinity, "salinity");
        take("s0", isExponential ? std::exp(line.intercept) : line.intercept);
        take("s1", -line.slope);
        report(line.count, line.rmse, isExponential ? " in the logarithm of salinity" : " in salinity");
    }

    void fitEndMembers(const std::string& what, const TextTable::Names& names) {
        if ((has("river-" + what) && has("ocean-" + what)) || !table_.has(names)) return;
        const TrendFit line = lineThrough(columnIn(quantities::salinity, table_, salinityNames),
                                          columnIn(quantities::perMass, table_, names), what);
        for (const std::string end : {"river-", "ocean-"})
            take(end + what, line.intercept + line.slope * number(end + "salinity"));
        report(line.count, line.rmse, " µmol/kg");
    }

    // By least squares through the origin, on what the other terms leave.
    void fitBiology() {
        const size_t count = table_.rowCount();
        std::vector<std::vector<float>> columns;
        columns.reserve(32);
        const auto narrow = [&](const std::vector<double>& values) {
            return columns.emplace_back(values.begin(), values.end()).data();
        };
        const auto constant = [&](const std::string& name) {
            return narrow(std::vector(count, number(name)));
        };
        const auto member = [&](const std::string& end) {
            return EndMember{constant(end + "-salinity"), constant(end + "-alkalinity"),
                             constant(end + "-dic")};
        };
        std::vector<double> salinity;
        if (table_.has(salinityNames) || !arguments_.has("cdom")) {
            salinity = columnIn(quantities::salinity, table_, salinityNames);
        } else {
            const SalinityLaw law = {arguments_.text("cdom-law") == "exponential", number("s0"),
                                     number("s1")};
            for (const double absorption : columnIn(quantities::absorption, table_, cdomNames))
                salinity.push_back(law.at(absorption));
        }
        std::vector<double> rise(count);
        if (has("growth") && years_.empty())
            throw Error(table_.path() + " has no dates, which --growth needs", "add a column time");
        if (!has("growth") && !years_.empty() && std::ranges::max(years_) - std::ranges::min(years_) > 1)
            throw Error(table_.path() + " spans several years, over which the ocean's pCO2 has risen",
                        "give --growth and --reference-year");
        for (size_t row = 0; row < count && has("growth"); ++row)
            rise[row] = number("growth") * (years_[row] - number("reference-year") - 0.5);

        const bool isDeep = has("deep-fraction");
        const MesaaCells cells = {narrow(columnIn(quantities::temperature, table_, temperatureNames)),
                                  narrow(salinity),
                                  narrow(columnIn(quantities::chlorophyll, table_, chlorophyllNames)),
                                  narrow(rise),
                                  member("river"),
                                  member("ocean"),
                                  isDeep ? constant("deep-fraction") : nullptr,
                                  isDeep ? member("deep") : EndMember()};
        std::array<float*, MesaaTermCount> terms{};
        for (float*& term : terms) term = columns.emplace_back(count).data();
        const MesaaConstants constants = {number("reference-temperature"), 0, number("chl0")};
        mesaaAt(cells, constants, terms.data(), count);

        const std::vector<double> observed = columnIn(quantities::pco2, table_, pco2Names);
        double xx = 0, xy = 0, yy = 0;
        size_t used = 0;
        const std::vector<std::string> cruises =
            table_.has(cruiseNames) ? table_.texts(cruiseNames) : std::vector<std::string>(count);
        std::map<std::string, std::vector<std::pair<double, double>>> byCruise;
        for (size_t row = 0; row < count; ++row) {
            const double x = constants.tenfolds(cells.chlorophyll[row]);
            const double y = terms[MesaaPco2][row] - observed[row];
            if (std::isnan(x + y)) continue;
            xx += x * x, xy += x * y, yy += y * y, ++used;
            byCruise[cruises[row]].emplace_back(x, y);
        }
        if (!(xx > 0))
            throw Error("no whole row of " + table_.path() + " has more chlorophyll than --chl0",
                        "lower it, or give --biology");
        if (xy <= 0)
            throw Error("in " + table_.path() + ", pCO2 does not fall as chlorophyll rises",
                        "check the end-members, or give --biology 0");
        take("biology", xy / xx);
        report(used, std::sqrt(std::max(yy - xy * xy / xx, 0.0) / used), " µatm");
        fit_.notes.push_back(skillOnHeldOut(byCruise, xx, xy));
        if (used < count)
            fit_.notes.push_back("Left out " + counted(count - used, "row") + " with a missing value.");
    }

    const Arguments& arguments_;
    TextTable table_;
    std::vector<double> years_;
    std::vector<std::string> said_;
    MesaaFit fit_;
};

}  // namespace

MesaaFit fitMesaa(const Arguments& arguments) { return Fitter(arguments).fit(); }

}  // namespace fluxscope
