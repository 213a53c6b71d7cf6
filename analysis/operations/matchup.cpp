// A field against the observations of a library.
#include <format>

#include "analysis/chemistry/seawater.h"
#include "analysis/inputs/inputs.h"
#include "analysis/library/inquiry.h"
#include "analysis/library/observed_units.h"
#include "analysis/library/pairing.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/text.h"
#include "data/grid/shape.h"

namespace fluxscope {
namespace {

std::string kindOfCo2(const FieldInfo& field, const Arguments& arguments) {
    if (arguments.has("field-is")) return arguments.text("field-is");
    const std::string words = lowerCase(field.name + " " + field.longName + " " + field.standardName);
    const bool isFugacity = contains(words, "fco2") || contains(words, "fugacity"),
               isPressure = contains(words, "pco2") || contains(words, "partial");
    if (isFugacity == isPressure)
        throw Error(field.name + " does not say whether it is pCO2 or fCO2", "give --field-is");
    return isFugacity ? "fCO2" : "pCO2";
}

class Matchup {
public:
    Matchup(const Source& source, const Arguments& arguments)
        : arguments_(arguments),
          field_(chosenSteps(source.reported(arguments.text("var")), arguments)),
          inquiry_(arguments.text("with"), arguments.with({{"var", arguments.text("obs")}, {"time", ""}})),
          notes_(inquiry_.notes()) {
        const FieldInfo& info = field_->info();
        if (info.time) checkDated(info);
        variable_ = inquiry_.onlyOne("variable", "name one");
        quantity_ = arguments.has("obs-is") ? arguments.text("obs-is") : inquiry_.quantityOf(variable_);
        if (isForFit_ && !isCo2())
            throw Error(variable_ + " is not known to be pCO2 or fCO2, as the fit needs", "give --obs-is");
        if (quantity_ == "xCO2" && conversionTo(quantities::pco2, info.units))
            throw Error(variable_ + " is a mole fraction, and " + info.name + " a pressure",
                        "match an fCO2 or a pCO2");
        if (isCo2()) kind_ = isForFit_ ? "pCO2" : kindOfCo2(info, arguments);
        if (arguments.has("sst") && (!isCo2() || isForFit_))
            throw Error("--sst is for comparing pCO2 or fCO2", "leave it out");
        if (!arguments.has("sst")) return;
        FieldInfo surface = info;
        surface.depth.reset();
        Inputs inputs(source, arguments, surface);
        sst_ = inputs.get("sst", quantities::temperature);
        notes_.insert(notes_.end(), inputs.notes().begin(), inputs.notes().end());
    }

    Result result() {
        Pairing pairing(field_, {1000 * arguments_.number("distance"), 3600 * arguments_.number("window"),
                                 arguments_.number("top")});
        read(pairing);
        std::vector<Pair> pairs = pairing.pairs(sst_, isForFit_);
        for (Pair& pair : pairs) pair.values[0] *= sst_ ? plain::warmingFactor<double>(pair.other) : 1;
        if (const size_t count =
                std::erase_if(pairs, [](const Pair& pair) { return std::isnan(pair.values[0]); });
            count > 0)
            notes_.push_back("Left out " + counted(count, "pair") + " where --sst has no value.");
        const std::array reasons = {"at no step of the field (see --window)",
                                    "at no depth of the field (see --top)",
                                    "in no cell with a value (see --distance)"};
        std::vector<std::string> lost;
        for (size_t n = 0; n < reasons.size(); ++n) {
            if (pairing.unpaired.at(n) > 0)
                lost.push_back(std::format("{} {}", pairing.unpaired.at(n), reasons.at(n)));
        }
        if (pairs.empty())
            throw Error("no observation of " + variable_ + " meets " + field_->info().name,
                        lost.empty() ? "check that they have places" : join(lost));
        if (!lost.empty()) notes_.push_back("Observations without a match: " + join(lost) + ".");
        return isForFit_ ? Result{tableForFit(pairs), "", notes_} : compared(pairs);
    }

private:
    bool isCo2() const { return isOneOf(quantity_, {"fCO2", "pCO2"}); }

    // Of the rows of one variable, in those units.
    std::string inUnits(const std::string& variable, const std::string& to,
                        const std::string& assumed) const {
        std::string sql = "CASE";
        for (const std::string& own :
             inquiry_.database.texts("SELECT DISTINCT units FROM days WHERE variable = " + sqlText(variable) +
                                     " AND " + ofPlatforms())) {
            const std::string from = own.empty() ? assumed : own;
            const std::optional<Conversion> conversion = conversionBetween(from, to);
            if (!conversion)
                throw Error(
                    from.empty()
                        ? variable + " has no units"
                        : std::format("{} is in {}, which cannot be converted to '{}'", variable, from, to),
                    from.empty() ? "give --obs-units, or state them with `fluxscope correct --units-are`"
                                 : "check --var and --obs, or correct the units");
            sql += std::format(" WHEN coalesce(units, '') = {} THEN value * '{}'::DOUBLE + '{}'::DOUBLE",
                               sqlText(own), numberText(conversion->factor), numberText(conversion->offset));
        }
        return sql == "CASE" ? "NULL" : sql + " END";
    }

    std::string ofPlatforms() const {
        return "platform IN (SELECT platform FROM days WHERE " + inquiry_.named() + ")";
    }

    // What was measured with each observation, as the column `name`. Values that cannot be one count as
    // missing.
    std::string companion(const std::string& name, const std::string& quantityNames,
                          const Quantity& quantity) {
        const std::vector<std::string> found = inquiry_.database.texts(
            std::format("SELECT DISTINCT variable FROM variables WHERE quantity IN ({}) AND variable IN "
                        "(SELECT variable FROM days WHERE {}) ORDER BY 1",
                        quantityNames, ofPlatforms()));
        const std::string option = "obs-" + name;
        const bool isAmbiguous = inquiry_.database.number(std::format(
                                     "SELECT 1 FROM days WHERE list_contains({}::VARCHAR[], variable) AND {} "
                                     "GROUP BY platform HAVING count(DISTINCT variable) > 1",
                                     sqlList(found), ofPlatforms())) == 1;
        if (!arguments_.has(option) && (isAmbiguous || found.empty()) && (sst_ || isForFit_))
            throw Error(found.empty() ? "the library has no " + name + " that it knows beside " + variable_
                                      : "the observed " + name + " may be any of " + join(found),
                        "name it with --" + option);
        std::vector<std::string> rows = {"SELECT platform, time, depth, value FROM measurements WHERE false"};
        for (const std::string& each : arguments_.has(option) ? std::vector{arguments_.text(option)}
                                       : isAmbiguous          ? std::vector<std::string>()
                                                              : found)
            rows.push_back(std::format(
                "SELECT platform, time, depth, {} FROM measurements WHERE variable = {} AND {} AND {}",
                inUnits(each, quantity.units(), quantity.units()), sqlText(each), inquiry_.flagged(),
                ofPlatforms()));
        return std::format(
            "(SELECT platform, time, depth, avg(value) AS {0} FROM ({1}) WHERE value BETWEEN {2} AND {3} "
            "GROUP BY ALL) {0}s ON (m.platform, m.time) = ({0}s.platform, {0}s.time) AND m.depth IS NOT "
            "DISTINCT FROM {0}s.depth",
            name, join(rows, " UNION ALL "), quantity.possible.least, quantity.possible.most);
    }

    std::string query() {
        const std::string chosen = inquiry_.ofMeasurements();
        if (arguments_.text("flags") == "good" &&
            inquiry_.database.number("SELECT 1 FROM days WHERE good IS NULL AND " + inquiry_.named()) == 1)
            throw Error(variable_ + " has flags, but its file did not say which are good",
                        "import it with --good-flags, or give --flags all");
        const std::string value =
            inUnits(variable_, isForFit_ ? "uatm" : field_->info().units, arguments_.text("obs-units"));
        if (inquiry_.database.number("SELECT count(DISTINCT greatest(step, 86399)) FROM days WHERE " +
                                     inquiry_.named() + " GROUP BY platform ORDER BY 1 DESC") > 1)
            notes_.emplace_back("The library has it at several steps; all of them count.");
        return std::format(
            "SELECT m.platform, epoch(m.time) + seconds / 2, lon, lat, m.depth, value, {}, {} FROM (SELECT * "
            "REPLACE ({} AS value) FROM measurements WHERE {}) m {} {} ORDER BY 1, 2, 5, 6",
            isCo2() ? "sst" : "NULL::DOUBLE", isForFit_ ? "salinity" : "NULL::DOUBLE", value, chosen,
            isCo2() ? "LEFT JOIN " + companion("sst", "'SST', 'temperature'", quantities::temperature) : "",
            isForFit_ ? "LEFT JOIN " + companion("salinity", "'salinity'", quantities::salinity) : "");
    }

    // With --sst, an observation is first brought to 0 °C, and its mean later to the field's temperature.
    void read(Pairing& pairing) {
        const std::optional<Region> region = arguments_.region();
        if (region && !region->shape)
            throw Error("a mask cannot choose observations", "give a box or polygons");
        size_t unplaced = 0, unheated = 0;
        inquiry_.database.stream(query(), [&](const Rows& rows) {
            for (size_t row = 0; row < rows.size(); ++row) {
                if (platforms_.empty() || platforms_.back() != rows.text(0, row))
                    platforms_.emplace_back(rows.text(0, row));
                Observation own = {static_cast<int>(platforms_.size() - 1),
                                   rows.number(1, row),
                                   {rows.number(2, row), rows.number(3, row)},
                                   rows.number(4, row),
                                   {rows.number(5, row), rows.number(6, row), rows.number(7, row)}};
                const double t = own.values[1],
                             ratio = plain::fugacityCoefficient(std::isnan(t) ? 15 : t, 1.0);
                if (isCo2() && kind_ != quantity_) own.values[0] *= kind_ == "fCO2" ? ratio : 1 / ratio;
                if (sst_) own.values[0] /= plain::warmingFactor(t);
                if (std::isnan(own.place.lon + own.place.lat))
                    ++unplaced;
                else if (std::isnan(own.values[0]))
                    ++unheated;
                else if (!region || region->shape->contains(own.place))
                    pairing.add(own);
            }
        });
        if (unplaced > 0)
            notes_.push_back("Left out " + counted(unplaced, "observation") +
                             " without a place; a tower's comes with its site data.");
        if (unheated > 0)
            notes_.push_back("Left out " + counted(unheated, "observation") + " without a temperature.");
        if (isCo2() && kind_ != quantity_)
            notes_.push_back(
                std::format("The observed {} is turned into {}, at one atmosphere.", quantity_, kind_));
        if (isCo2() && !isForFit_)
            notes_.emplace_back(sst_ ? "Observations are brought to the temperature of --sst."
                                     : "Each side is at its own temperature; --sst brings them to one.");
    }

    std::vector<Cell> placeOf(const Pair& pair) const {
        const LonLat centre = centreOf(*field_->info().grid, pair.cell);
        return {platforms_[pair.platform], isoTime(Calendar::Standard, pair.seconds), centre.lon, centre.lat};
    }

    Table tableForFit(std::span<const Pair> pairs) const {
        const FieldInfo& info = field_->info();
        const std::string name = conversionTo(quantities::chlorophyll, info.units)  ? "chl"
                                 : conversionTo(quantities::absorption, info.units) ? "cdom"
                                                                                    : "field";
        Table table = {{"platform", "time", "lon", "lat", "n", "pco2", "sst", "salinity",
                        std::format("{} ({})", name, info.units)}};
        for (const Pair& pair : pairs) {
            std::vector<Cell>& row = table.rows.emplace_back(placeOf(pair));
            row.insert(row.end(),
                       {pair.count, pair.values[0], pair.values[1], pair.values[2], asDecimal(pair.field)});
        }
        return table;
    }

    Result compared(std::span<const Pair> pairs) const {
        const FieldInfo& info = field_->info();
        Table table = {{"platform", "time", "lon", "lat", "depth", "n", "observed", "field", "residual"}};
        const double n = std::ssize(pairs);
        double observations = 0, meanX = 0, meanY = 0, absolute = 0, squares = 0, xx = 0, xy = 0, yy = 0;
        for (const Pair& pair : pairs) meanX += pair.values[0] / n, meanY += pair.field / n;
        std::map<size_t, std::pair<double, double>> byCell;
        for (const Pair& pair : pairs) {
            const double residual = pair.field - pair.values[0], x = pair.values[0] - meanX,
                         y = pair.field - meanY;
            observations += pair.count, absolute += std::abs(residual), squares += residual * residual,
                xx += x * x, xy += x * y, yy += y * y;
            byCell[pair.cell].first += residual, ++byCell[pair.cell].second;
            std::vector<Cell>& row = table.rows.emplace_back(placeOf(pair));
            row.insert(row.end(), {info.depth ? info.depth->depthsM[pair.level] : NAN, pair.count,
                                   pair.values[0], asDecimal(pair.field), residual});
        }
        std::vector<float> residuals(info.grid->cellCount(), NAN);
        for (const auto& [cell, sums] : byCell)
            residuals[cell] = static_cast<float>(sums.first / sums.second);
        const bool varies = xx > 1e-20 * n * meanX * meanX && yy > 1e-20 * n * meanY * meanY;
        const Table skill = {{"n", "observations", "bias", "mad", "rmse", "r", "units"},
                             {{n, observations, meanY - meanX, absolute / n, std::sqrt(squares / n),
                               varies ? xy / std::sqrt(xx * yy) : NAN, info.units}}};
        Result result = {
            arguments_.text("table") == "pairs" ? table : skill,
            "",
            notes_,
            {Plot::Kind::Scatter, "observed", {"field"}, "platform", "", info.name, info.units, table}};
        result.notes.insert(result.notes.begin(),
                            "A pair is the mean of the observations in one cell and step. Residuals are the "
                            "field less that.");
        result.maps = {fieldInMemory(
            infoLike({.grid = info.grid}, "residual", "mean residual of " + info.name, info.units),
            std::move(residuals))};
        return result;
    }

    const Arguments& arguments_;
    FieldPtr field_;
    Inquiry inquiry_;
    std::vector<std::string> notes_;
    bool isForFit_ = arguments_.text("table") == "fit";
    std::string variable_;
    std::string quantity_;  // of the observations
    std::string kind_;      // of CO2, that they are turned into
    FieldPtr sst_;
    std::vector<std::string> platforms_;
};

Plan planMatchup(const SourcePtr& source, const Arguments& arguments) {
    checkOutput(*source, arguments);
    if (arguments.has("output") && arguments.text("table") == "fit")
        throw Error("the table for a fit has no map", "write it to a .csv file");
    return {.whole = [=](const Progress& progress) {
        const Result result = Matchup(*source, arguments).result();
        return arguments.has("output") ? written(result.maps, *source, arguments, result.notes, progress)
                                       : result;
    }};
}

Parameter co2Parameter(std::string name, std::string help) {
    return {.name = std::move(name),
            .type = Parameter::Type::Choice,
            .help = std::move(help),
            .choices = {"pCO2", "fCO2"}};
}

const Registration registration({
    .name = "matchup",
    .summary = "Pairs a field with a library's observations, and gives its bias, errors and correlation",
    .parameters = {variableParameter(),
                   {.name = "with", .type = Parameter::Type::Table, .help = "The library", .required = true},
                   {.name = "obs", .help = "The observed variable", .required = true},
                   platformParameter(),
                   timeParameter(),
                   withHelp(regionParameter(),
                            "A box, polygons or a sea for the observations. Default: everywhere"),
                   numberParameter("distance",
                                   "How far a cell with a value may be, where an observation's own has none",
                                   "km", "0", 0, 1000),
                   numberParameter("window", "How long before or after a step an observation may be", "h",
                                   "0", 0, 1e5),
                   numberParameter("top", "How deep an observation may be, for a field without depth", "m",
                                   "10", 0, 11000),
                   flagsParameter(),
                   choiceParameter("table",
                                   "The statistics, each pair, or a table for mesaa --fit with this field as "
                                   "its chlorophyll or CDOM",
                                   {"skill", "pairs", "fit"}),
                   inputParameter("sst", "The field's temperature, to bring observed pCO2 or fCO2 to",
                                  quantities::temperature),
                   co2Parameter("field-is", "Which the field is, if it does not say"),
                   co2Parameter("obs-is", "Which the observations are, if the vocabulary does not say"),
                   {.name = "obs-units", .help = "The observations' units, if their file gave none"},
                   {.name = "obs-sst", .help = "The variable of their temperature, if there is a choice"},
                   {.name = "obs-salinity", .help = "That of their salinity, likewise"},
                   extendParameter(),
                   versionParameter(),
                   mapsOutputParameter()},
    .plan = planMatchup,
});

}  // namespace
}  // namespace fluxscope
