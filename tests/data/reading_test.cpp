// From bytes to fields: packing, axes, series and currents.
#include <QTest>
#include <algorithm>

#include "data/core/text.h"
#include "data/source/source.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

using Overrides = std::map<std::string, std::string>;
using enum SampleType;

double one(At /*unused*/) { return 1; }

NetcdfBuilder square(const std::string& path = scratchPath()) {
    NetcdfBuilder builder(path);
    builder.lat({0, 1}).lon({0, 1});
    return builder;
}

std::string valuesOf(const Field& field) {
    std::vector<std::string> texts;
    for (const float value : readAll(field)) texts.push_back(std::isnan(value) ? "_" : numberText(value, 6));
    return join(texts, " ");
}

// Four stored samples, as they are read.
std::string unpacked(SampleType type, const std::vector<double>& samples, const AttributeValues& attributes,
                     const Overrides& overrides = {}) {
    const auto sample = [&](At at) { return samples[2 * at.index("lat") + at.index("lon")]; };
    const std::string path = square().variable("v", {"lat", "lon"}, sample, attributes, {type}).write();
    return valuesOf(*openSource({{path}, overrides})->field("v"));
}

std::string withLevels(const std::vector<double>& levels, const AttributeValues& attributes) {
    const auto level = [](At at) { return at.index("k"); };
    return square().axis("k", levels, attributes).variable("v", {"k", "lat", "lon"}, level).write();
}

// One value a step: its time, as the file counts it.
std::string withSteps(const std::string& path, const std::vector<double>& times,
                      const std::string& timeUnits = "days since 2000-01-01",
                      const std::string& units = "K") {
    const auto time = [](At at) { return at["time"]; };
    return square(path)
        .time(times, timeUnits)
        .variable("v", {"time", "lat", "lon"}, time, {{"units", units}})
        .write();
}

std::vector<float> seriesOf(const Field& field) {
    std::vector<float> values(field.info().stepCount());
    field.read({{0, field.info().stepCount()}, {}, {}, {}}, values);
    return values;
}

Error faultOf(const SourceSpec& spec, const std::string& name = "v") {
    return errorOf([&] { openSource(spec)->field(name); });
}

// A grid at the equator whose x axis points 30 degrees north of east, with 100 cm/s along x and 50 along y.
std::string turnedGrid(const std::string& uName, const std::string& vName, int ySign, bool yAxis = true) {
    const double c = std::sqrt(0.75);
    NetcdfBuilder builder(scratchPath());
    builder.dimension("x", 3).axis(yAxis ? "y" : "unused", evenly(0, ySign, 3), {{"axis", "Y"}});
    if (!yAxis) builder.dimension("y", 3);
    const auto lon = [=](At at) { return 0.01 * (c * at["x"] - 0.5 * ySign * at.index("y")); };
    const auto lat = [=](At at) { return 0.01 * (0.5 * at["x"] + c * ySign * at.index("y")); };
    return builder.variable("lon", {"y", "x"}, lon, {{"units", "degrees_east"}})
        .variable("lat", {"y", "x"}, lat, {{"units", "degrees_north"}})
        .variable("u", {"y", "x"}, [](At) { return 100; }, {{"standard_name", uName}, {"units", "cm/s"}})
        .variable("v", {"y", "x"}, [](At) { return 50; }, {{"standard_name", vName}, {"units", "cm/s"}})
        .write();
}

}  // namespace

class ReadingTest : public QObject {
    Q_OBJECT
private slots:
    void packingAndMissingValues() {
        QCOMPARE(unpacked(Int16, {-32767, 0, 2, -4}, {{"scale_factor", -0.5}, {"add_offset", 10.0}}),
                 "_ 10 9 12");
        QCOMPARE(unpacked(Float32, {1e20, -9, NAN, 3}, {{"missing_value", Numbers{Float64, {1e20, -9}}}}),
                 "_ _ _ 3");
        QCOMPARE(unpacked(Float64, {1e20, INFINITY, 0, 3}, {{"missing_value", Numbers{Float32, {1e20}}}}),
                 "_ _ 0 3");
        QCOMPARE(unpacked(Float32, {9.969209968386869e36, -99, 0, 1}, {{"missing_value", "-99"}}), "_ _ 0 1");
        QCOMPARE(unpacked(Int8, {-1, -2, 5, -127}, {{"_Unsigned", "true"}, {"_FillValue", -1.0}}),
                 "_ 254 5 129");
        QCOMPARE(unpacked(Int8, {-127, 0, 1, 2}, {}), "-127 0 1 2");
    }

    void validRangesInEitherUnits() {
        const std::vector<double> samples{-1, 0, 100, 101};
        QCOMPARE(unpacked(Float32, samples, {{"valid_min", 0.0}, {"valid_max", 100.0}}), "_ 0 100 _");
        QCOMPARE(unpacked(Int16, samples, {{"scale_factor", 0.1}, {"valid_range", Numbers{Int16, {0, 100}}}}),
                 "_ 0 10 _");
        QCOMPARE(
            unpacked(Int16, samples, {{"scale_factor", -0.1}, {"valid_range", Numbers{Float32, {-10, 0}}}}),
            "_ 0 -10 _");
    }

    void overridesSupplyAndRemove() {
        QCOMPARE(unpacked(Int16, {1, 2, 3, 4}, {{"valid_max", 2.0}},
                          {{"v.scale_factor", "10"}, {"v.missing_value", "1,2"}, {"v.valid_max", ""}}),
                 "_ _ 30 40");
        const std::string path = withSteps(scratchPath(), {0});
        CHECK_CONTAINS(faultOf({{path}, {{"w.units", "K"}}}).what(), "no variable w");
        CHECK_CONTAINS(faultOf({{path}, {{"v.positive", "sideways"}}}).what(), "up or down");
        CHECK_CONTAINS(faultOf({{path}, {{"v.scale_factor", "ten"}}}).what(), "not a number");
        CHECK_CONTAINS(faultOf({{path}}, "w").what(), "choose one with --var: v");
        const std::string packed = square().variable("v", {"lat", "lon"}, one, {}, {Int16}).write();
        CHECK_CONTAINS(faultOf({{packed}, {{"v._FillValue", "1e37"}}}).what(), "cannot be told from data");
    }

    void anyOrderOfDimensions() {
        const auto code = [](At at) {
            return 1000 * at["time"] + 100 * at["depth"] + 10 * at["lat"] + at["lon"];
        };
        NetcdfBuilder builder(scratchPath());
        builder.time({0, 1, 2}).depth({3, 2, 1, 0}).lat({0, 1, 2}).lon({0, 1, 2, 3}).dimension("member", 1);
        std::vector<std::string> order{"depth", "lat", "lon", "time"};
        do {
            builder.variable(join(order, "_"), {order[0], order[1], "member", order[2], order[3]}, code);
        } while (std::ranges::next_permutation(order).found);

        const SourcePtr source = openSource({{builder.write()}});
        QCOMPARE(source->fields.size(), 24);
        for (const FieldPtr& field : source->fields) {
            std::vector<float> values(8);
            field->read({{1, 2}, {1, 2}, {2, 1}, {1, 2}}, values);
            QCOMPARE(values, (std::vector<float>{1121, 1122, 1221, 1222, 2121, 2122, 2221, 2222}));
            QCOMPARE(field->info().grid, source->fields[0]->info().grid);
            CHECK_CONTAINS(errorOf([&] { field->read({{2, 2}, {1, 2}, {2, 1}, {1, 2}}, values); }).what(),
                           "fit");
        }
    }

    void levelsInAnyUnitAndDirection() {
        const FieldPtr field =
            openSource({{withLevels({-3000, -1000, -200}, {{"units", "cm"}, {"positive", "up"}})}})
                ->field("");
        QCOMPARE(field->info().depth->depthsM, (std::vector{2., 10., 30.}));
        QCOMPARE(field->info().depth->edgesM, (std::vector{0., 6., 20., 40.}));
        QCOMPARE(valuesOf(*field), "2 2 2 2 1 1 1 1 0 0 0 0");
        const std::string bounded = square()
                                        .depth({15, 5})
                                        .bounds("depth", {30, 7, 7, 0})
                                        .variable("v", {"depth", "lat", "lon"}, one)
                                        .write();
        QCOMPARE(openSource({{bounded}})->field("")->info().depth->edgesM, (std::vector{0., 7., 30.}));
    }

    void whatCannotBePlacedIsSkippedWithItsReason() {
        const auto reason = [](const AttributeValues& attributes) {
            return faultOf({{withLevels({-1, -0.5}, attributes)}});
        };
        CHECK_CONTAINS(reason({{"standard_name", "ocean_sigma_coordinate"}, {"positive", "up"}}).what(),
                       "terrain");
        CHECK_CONTAINS(reason({{"units", "kg m-3"}, {"axis", "Z"}}).what(),
                       "neither a length nor a pressure");
        CHECK_CONTAINS(reason({}).what(), "dimension k");
        QCOMPARE(reason({{"units", "m"}, {"axis", "Z"}}).questions.at(0).attribute, "positive");
        QCOMPARE(
            faultOf({{withSteps(scratchPath(), {0, 1}, "days since the storm")}}).questions.at(0).variable,
            "time");

        NetcdfBuilder builder = square();
        builder.dimension("a", 2).variable("bare", {"a", "lon"}, one).variable("v", {"lat", "lon"}, one);
        const SourcePtr source = openSource({{builder.write()}});
        QCOMPARE(source->field("")->info().name, "v");
        CHECK_CONTAINS(source->skipped.at(0).fault.cause, "no longitude and latitude");
    }

    void theFilesOwnAreasAreUsed() {
        NetcdfBuilder builder = square();
        builder.variable("a", {"lon", "lat"}, [](At at) { return 5 + at["lon"]; }, {{"units", "km2"}});
        builder.variable("v", {"lat", "lon"}, one, {{"cell_measures", "area: a"}});
        QCOMPARE(openSource({{builder.write()}})->field("v")->info().grid->cellAreasM2()[1], 6e6);
    }

    void theSeamColumnIsReadOnce() {
        NetcdfBuilder builder(scratchPath());
        builder.lat({0, 1}).axis("lon", {20, 140, 260, 380},
                                 {{"units", "degrees_east"}, {"valid_max", 180.0}});
        builder.variable("v", {"lat", "lon"}, [](At at) { return at["lon"] + at["lat"]; });
        QCOMPARE(valuesOf(*openSource({{builder.write()}})->field("")), "20 140 260 21 141 261");
    }

    void aSignThatIsContradictedIsUnknown() {
        const AttributeValues named{{"standard_name", "surface_downward_mole_flux_of_carbon_dioxide"}};
        AttributeValues contradicted = named;
        contradicted["positive"] = "up";
        const std::string path = square()
                                     .variable("a", {"lat", "lon"}, one, named)
                                     .variable("b", {"lat", "lon"}, one, contradicted)
                                     .write();
        QVERIFY(openSource({{path}})->field("a")->info().positive == Positive::Down);
        QVERIFY(openSource({{path}})->field("b")->info().positive == Positive::Unknown);
        QVERIFY(openSource({{path}, {{"a.positive", "up"}}})->field("a")->info().positive == Positive::Up);
    }

    void filesJoinInOrderOfTime() {
        const std::string folder = scratchPath("");
        withSteps(folder + "a.nc", {0, 24}, "hours since 2000-01-04");
        withSteps(folder + "b.nc", {3, 2, 1});
        const FieldPtr field = openSource({{folder + "*.nc", folder + "a.nc"}})->field("v");
        QCOMPARE(seriesOf(*field), (std::vector<float>{1, 2, 0, 24}));
        CHECK_CONTAINS(join(field->info().assumptions), "1 repeated step, from 2000-01-04");
        CHECK_CONTAINS(join(field->info().assumptions), "out of order");
    }

    void filesThatDoNotBelongTogetherAreNotJoined() {
        const std::string first = withSteps(scratchPath(), {0, 1});
        const auto faultWith = [&](const std::string& second) {
            return std::string(faultOf({{first, second}}).what());
        };
        CHECK_CONTAINS(faultWith(withSteps(scratchPath(), {0, 1})), "both hold 2000-01-01");
        CHECK_CONTAINS(faultWith(withSteps(scratchPath(), {2}, "days since 2000-01-01", "degC")),
                       "its units");
        CHECK_CONTAINS(faultWith(withSteps(scratchPath(), {2, 3}, "days")), "its time axis");
        NetcdfBuilder shifted(scratchPath());
        shifted.time({2}).lat({0, 1}).lon({1, 2}).variable("v", {"time", "lat", "lon"}, one);
        CHECK_CONTAINS(faultWith(shifted.write()), "its grid");

        const auto map = [](const std::string& member) {
            return square().global("variant_label", member).variable("v", {"lat", "lon"}, one).write();
        };
        CHECK_CONTAINS(faultOf({{map("r1"), map("r1")}}).what(), "no time to order them");
        CHECK_CONTAINS(faultOf({{map("r1"), map("r2")}}).what(), "variant_label");
    }

    void currentsAlongTheGridAreTurned() {
        for (const int ySign : {1, -1}) {
            const SourcePtr source =
                openSource({{turnedGrid("sea_water_x_velocity", "sea_water_y_velocity", ySign)}});
            for (const float east : readAll(*source->field("current_east"))) {
                CHECK_NEAR(east, std::sqrt(0.75) - 0.25, 1e-5);
            }
            for (const float north : readAll(*source->currents->north)) {
                CHECK_NEAR(north, 0.5 + 0.5 * std::sqrt(0.75), 1e-5);
            }
            QVERIFY(!source->currents->up);
        }
    }

    void currentsToTheEastAreNotTurnedAgain() {
        const std::string path = turnedGrid("eastward_sea_water_velocity", "northward_sea_water_velocity", 1);
        QCOMPARE(readAll(*openSource({{path}})->currents->north)[4], 0.5F);
        QCOMPARE(faultOf({{path}, {{"u.units", ""}}}, "current_east").questions.at(0).variable, "u");
    }

    void currentsOnAMirroredGridAreNotGuessed() {
        const std::string path = turnedGrid("sea_water_x_velocity", "sea_water_y_velocity", -1, false);
        CHECK_CONTAINS(faultOf({{path}}, "current_north").what(), "mirrored");
    }
};

QTEST_APPLESS_MAIN(ReadingTest)
#include "reading_test.moc"
