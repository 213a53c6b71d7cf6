// Every row of check_values.csv, which gives its origin. Rows with a tolerance finer than a float also run
// through their operation, to the precision of its maps.
#include <QTest>

#include "analysis/chemistry/seawater.h"
#include "analysis/statistics/trends.h"
#include "data/core/text.h"
#include "data/table/text_table.h"
#include "data/units/carbon_flux.h"
#include "tests/analysis/made_fields.h"

using namespace fluxscope;
using namespace fluxscope::test;
using namespace fluxscope::plain;

namespace {

struct Row {
    Options inputs;

    double operator[](const std::string& name) const { return parseNumber(inputs.at(name)).value(); }
    std::vector<double> list(const std::string& name) const { return parseNumbers(inputs.at(name), ' '); }
    double atmospheres() const { return (*this)["P_hPa"] / 1013.25; }
    Equilibria<double> sea() const { return {(*this)["t"], (*this)["S"], uppstromBorate}; }

    Carbonate<double> carbonate(double borate = uppstromBorate) const {
        return carbonateOf((*this)["TA"], (*this)["DIC"], (*this)["t"], (*this)["S"], borate);
    }

    double velocity() const {
        const auto* formula = std::ranges::find(transferVelocities, inputs.at("id"), &TransferVelocity::name);
        return transferVelocitiesAt((*this)["t"],
                                    windTerms((*this)["U"]))[formula - transferVelocities.begin()];
    }

    Series series() const {
        const int period = inputs.contains("period") ? static_cast<int>((*this)["period"]) : 1;
        Series made;
        for (int k = 0; const double y : list("y"))
            made.add(inputs.contains("x") ? list("x")[k] : 1.0 * k / period, y, k % period), ++k;
        return made;
    }

    // Takes its inputs by the names of an operation's options.
    Options as(const Options& names) const {
        Options options;
        for (const auto& [option, name] : names) options[option] = inputs.at(name);
        return options;
    }
};

SourceSpec anyGrid() { return {{cellsOver({0, 0, 2, 2}, 1).variable("v", {"lat", "lon"}, all(1)).write()}}; }

double gramsPerYear(const std::string& units, Positive positive = Positive::Up) {
    return CarbonFluxScale({.units = units, .positive = positive}).perYear();
}

double mesaaPco2(const Row& row) {
    const Options options = row.as({{"salinity", "S"},
                                    {"sst", "t"},
                                    {"chl", "chl"},
                                    {"river-salinity", "Sr"},
                                    {"river-alkalinity", "TAr"},
                                    {"river-dic", "DICr"},
                                    {"ocean-salinity", "So"},
                                    {"ocean-alkalinity", "TAo"},
                                    {"ocean-dic", "DICo"},
                                    {"biology", "b"},
                                    {"chl0", "chl0"}});
    return cell(run("mesaa", anyGrid(), plus(options, {{"reference-temperature", "20"}})), "pco2");
}

// Northward, through one layer.
double sectionTransport(const Row& row) {
    const std::vector<std::string> axes = {"depth", "lat", "lon"};
    const std::string path =
        cellsOver({0, 0, 2, 2}, 1)
            .depth({row["dz"] / 2})
            .bounds("depth", {0, row["dz"]})
            .variable("u", axes, all(row["u_east"]),
                      {{"units", "m/s"}, {"standard_name", "eastward_sea_water_velocity"}})
            .variable("v", axes, all(row["v_north"]),
                      {{"units", "m/s"}, {"standard_name", "northward_sea_water_velocity"}})
            .write();
    const std::string line = "1,0,1," + numberText(row["dl"] / earthRadiusM / radiansPerDegree);
    return cell(run("transport", {{path}}, {{"line", line}, {"var", row.inputs.at("C")}}),
                "carbon_TgC_per_yr");
}

const std::map<std::string, std::function<double(const Row&)>> formulas = {
    {"schmidt_W14", [](const Row& r) { return schmidtNumber(r["t"]); }},
    {"schmidt_W92", [](const Row& r) { return schmidtNumber1992(r["t"]); }},
    {"K0_per_litre", [](const Row& r) { return solubilityPerLitre(r["t"], r["S"]); }},
    {"K0_per_kg", [](const Row& r) { return solubilityPerKg(r["t"], r["S"]); }},
    {"ln_K0_per_kg", [](const Row& r) { return std::log(solubilityPerKg(r["t"], r["S"])); }},
    {"pH2O", [](const Row& r) { return vapourPressure(r["t"], r["S"]); }},
    {"pCO2_air", [](const Row& r) { return pco2OfDryAir(r["xCO2"], r.atmospheres(), r["t"], r["S"]); }},
    {"fCO2_from_pCO2", [](const Row& r) { return r["pCO2"] * fugacityCoefficient(r["t"], r.atmospheres()); }},
    {"k", &Row::velocity},
    {"rayleigh_second_moment",
     [](const Row& r) {
         return windTerms(r["mean_U"], rayleighVariance * r["mean_U"] * r["mean_U"], rayleighSkewness)[1];
     }},
    {"flux",
     [](const Row& r) {
         return r.velocity() * fluxPerUnit(r["t"], r["S"], r["ice"]) * (r["pCO2sw"] - r["pCO2air"]);
     }},
    {"flux_from_fgco2",
     [](const Row& r) {
         return r["fgco2"] * gramsPerYear("kg C m-2 s-1", Positive::Down) / gramsPerYear("mmol m-2 d-1");
     }},
    {"flux_mol_per_year",
     [](const Row& r) { return r["F"] * gramsPerYear("mmol m-2 d-1") / gramsPerYear("mol m-2 yr-1"); }},
    {"area_total",
     [](const Row& r) { return r["F"] * gramsPerYear("mmol m-2 d-1") * r["area_m2"] / gramsPerTeragram; }},
    {"pCO2_at_t2_quadratic", [](const Row& r) { return r["pCO2"] * warmingFactor(r["t1"], r["t2"]); }},
    {"pCO2_thermal", [](const Row& r) { return r["mean_pCO2"] * warmingFactor(r["t"] - r["mean_t"]); }},
    {"pCO2_non_thermal", [](const Row& r) { return r["pCO2"] / warmingFactor(r["t"] - r["mean_t"]); }},
    {"pK1", [](const Row& r) { return -std::log10(r.sea().k1); }},
    {"pK2", [](const Row& r) { return -std::log10(r.sea().k2); }},
    {"ln_KB", [](const Row& r) { return std::log(r.sea().kb); }},
    {"ln_KS", [](const Row& r) { return std::log(r.sea().ks); }},
    {"KS", [](const Row& r) { return r.sea().ks; }},
    {"KF", [](const Row& r) { return r.sea().kf; }},
    {"KW", [](const Row& r) { return r.sea().kw; }},
    {"pH", [](const Row& r) { return r.carbonate().ph; }},
    {"fCO2", [](const Row& r) { return r.carbonate().fco2; }},
    {"pCO2", [](const Row& r) { return r.carbonate().pco2; }},
    {"pCO2_Lee_borate", [](const Row& r) { return r.carbonate(leeBorate).pco2; }},
    {"mesaa_type_pCO2", mesaaPco2},
    {"section_carbon_transport", sectionTransport},
    {"OLS_slope", [](const Row& r) { return leastSquares(r.series(), false).slope; }},
    {"OLS_p", [](const Row& r) { return leastSquares(r.series(), false).p; }},
    {"OLS_percent_per_year", [](const Row& r) { return leastSquares(r.series(), false).percent(); }},
    {"OLS_p_lag1_corrected", [](const Row& r) { return leastSquares(r.series(), true).p; }},
    {"TheilSen_slope", [](const Row& r) { return theilSen(r.series(), false).slope; }},
    {"TheilSen_lower95", [](const Row& r) { return theilSen(r.series(), false).low; }},
    {"TheilSen_upper95", [](const Row& r) { return theilSen(r.series(), false).high; }},
    {"MK_variance", [](const Row& r) { return mannKendallVariance(r.list("y")); }},
    {"MK_p", [](const Row& r) { return theilSen(r.series(), false).p; }},
    {"MK_p_HamedRao_lag1", [](const Row& r) { return theilSen(r.series(), true).p; }},
    {"seasonal_MK_p", [](const Row& r) { return theilSen(r.series(), false).p; }},
    {"seasonal_Sen_slope", [](const Row& r) { return theilSen(r.series(), false).slope; }},
    {"BH_adjusted_p",
     [](const Row& r) {
         const std::vector<double> p = r.list("p");
         return adjustedForDiscoveries(
             std::vector<float>(p.begin(), p.end()))[static_cast<size_t>(r["index0"])];
     }},
    {"area_WGS84", [](const Row& r) { return areaM2({0, r["lat1"], r["dlon"], r["lat2"]}); }},
};

// NaN for a row that no operation gives.
double throughOperation(const std::string& quantity, const Row& row) {
    if (quantity == "flux") {
        const Options options = row.as({{"k", "id"},
                                        {"wind", "U"},
                                        {"sst", "t"},
                                        {"salinity", "S"},
                                        {"pco2-sea", "pCO2sw"},
                                        {"pco2-air", "pCO2air"},
                                        {"ice", "ice"}});
        return valueOf(writtenBy("flux", anyGrid(), options), "flux", {1, 1});
    }
    if (!row.inputs.contains("TA")) return NAN;
    const Options options = row.as({{"alkalinity", "TA"}, {"dic", "DIC"}, {"sst", "t"}, {"salinity", "S"}});
    return cell(run("pco2", anyGrid(), plus(options, {{"borate", contains(quantity, "Lee") ? "Lee" : ""}})),
                lowerCase(split(quantity, "_")[0]));
}

}  // namespace

class CheckValuesTest : public QObject {
    Q_OBJECT

private slots:
    void row_data() {
        QTest::addColumn<QString>("quantity");
        QTest::addColumn<QString>("inputs");
        QTest::addColumn<double>("expected");
        QTest::addColumn<double>("tolerance");
        const TextTable table(QFINDTESTDATA("check_values.csv").toStdString(), {"quantity"});
        for (size_t k = 0; const std::string& quantity : table.texts({"quantity"})) {
            QTest::addRow("%s, line %zu", quantity.c_str(), k + 2)
                << QString::fromStdString(quantity) << QString::fromStdString(table.texts({"inputs"})[k])
                << table.numbers({"expected"})[k] << table.numbers({"relative_tolerance"})[k];
            ++k;
        }
    }

    void row() {
        QFETCH(QString, quantity);
        QFETCH(QString, inputs);
        QFETCH(double, expected);
        QFETCH(double, tolerance);
        Row row;
        for (const std::string& input : split(inputs.toStdString(), ";"))
            row.inputs[split(input, "=")[0]] = split(input, "=")[1];
        constexpr double ofFloats = 1e-6;
        // Currents and p-values are held as floats. Cells lie on the sphere that has the ellipsoid's area, as
        // the manual says.
        if (quantity == "BH_adjusted_p" || quantity == "section_carbon_transport") tolerance = ofFloats / 10;
        if (quantity == "area_WGS84" && row["dlon"] < 360) tolerance = 0.009;
        CHECK_NEAR(formulas.at(quantity.toStdString())(row), expected, tolerance * std::abs(expected));
        if (const double value = throughOperation(quantity.toStdString(), row);
            quantity == "flux" || row.inputs.contains("TA"))
            CHECK_NEAR(value, expected, ofFloats * std::abs(expected));
    }

    // UNESCO technical paper 44.
    void theDensityOfSeawater() {
        CHECK_NEAR(seawaterDensity(5.0, 35.0), 1027.67547, 1e-5);
        CHECK_NEAR(seawaterDensity(25.0, 35.0), 1023.34306, 1e-5);
        CHECK_NEAR(seawaterDensity(5.0, 0.0), 999.96675, 1e-5);
    }

    void aRayleighWindHasItsThirdMoment() {
        CHECK_NEAR(windTerms(7.0, 49 * rayleighVariance, rayleighSkewness)[2], 343 * 6 / std::numbers::pi,
                   1e-9);
    }
};

QTEST_GUILESS_MAIN(CheckValuesTest)
#include "check_values_test.moc"
