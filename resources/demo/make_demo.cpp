// Writes the demo's NetCDF file. Usage: make_demo RELIEF.nc OUTPUT.nc
#include <netcdf.h>

#include <array>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

#include "data/device/parallel.h"
#include "resources/demo/carbon.h"

namespace fluxscope::demo {
namespace {

constexpr std::array depthsM = {0.F,    5.F,    12.F,   22.F,   35.F,   50.F,   70.F,   95.F,
                                125.F,  165.F,  220.F,  290.F,  380.F,  500.F,  650.F,  850.F,
                                1100.F, 1450.F, 1900.F, 2500.F, 3200.F, 4000.F, 5000.F, 6000.F};
constexpr std::array monthStarts = {0.F,   31.F,  59.F,  90.F,  120.F, 151.F, 181.F,
                                    212.F, 243.F, 273.F, 304.F, 334.F, 365.F};
constexpr int monthCount = 12;
constexpr short missing = -32767;

void check(int status) {
    if (status != NC_NOERR) throw std::runtime_error(nc_strerror(status));
}

Map readRelief(const char* path) {
    int file = 0;
    int variable = 0;
    Map relief(cellCount);
    check(nc_open(path, NC_NOWRITE, &file));
    check(nc_inq_varid(file, "relief", &variable));
    check(nc_get_var_float(file, variable, relief.data()));
    check(nc_close(file));
    return relief;
}

class Writer {
public:
    using Attributes = std::map<std::string, std::string>;

    explicit Writer(const char* path) { check(nc_create(path, NC_NETCDF4, &file_)); }
    void close() const { check(nc_close(file_)); }

    void describe(int variable, const Attributes& attributes) const {
        for (const auto& [name, text] : attributes)
            check(nc_put_att_text(file_, variable, name.c_str(), text.size(), text.data()));
    }

    int dimension(const char* name, size_t length) const {
        int id = 0;
        check(nc_def_dim(file_, name, length, &id));
        return id;
    }

    void floats(const char* name, const std::vector<int>& dimensions, std::span<const float> values,
                const Attributes& attributes) const {
        check(nc_put_var_float(file_, define(name, NC_FLOAT, dimensions, attributes), values.data()));
    }

    int axis(const char* name, std::span<const float> values, const Attributes& attributes) const {
        const int id = dimension(name, values.size());
        floats(name, {id}, values, attributes);
        return id;
    }

    // Packed into 16 bits, with a chunk for each map.
    void field(const char* name, const std::vector<int>& dimensions, const std::vector<float>& values,
               float scale, const Attributes& attributes) const {
        const int id = define(name, NC_SHORT, dimensions, attributes);
        std::vector<size_t> chunk(dimensions.size() - 2, 1);
        chunk.insert(chunk.end(), {ny, nx});
        check(nc_def_var_chunking(file_, id, NC_CHUNKED, chunk.data()));
        check(nc_def_var_deflate(file_, id, 1, 1, 1));
        check(nc_def_var_fill(file_, id, 0, &missing));
        check(nc_put_att_float(file_, id, "scale_factor", NC_FLOAT, 1, &scale));
        std::vector<short> packed(values.size());
        std::ranges::transform(values, packed.begin(), [&](float value) {
            return std::isnan(value) ? missing : static_cast<short>(std::lround(value / scale));
        });
        check(nc_put_var_short(file_, id, packed.data()));
    }

private:
    int define(const char* name, nc_type type, const std::vector<int>& dimensions,
               const Attributes& attributes) const {
        int id = 0;
        check(nc_def_var(file_, name, type, static_cast<int>(dimensions.size()), dimensions.data(), &id));
        describe(id, attributes);
        return id;
    }

    int file_ = 0;
};

struct Year {
    std::vector<float> east, north, doc, flux;
};

float middleOf(int month) { return (monthStarts[month] + monthStarts[month + 1]) / 2; }

Year makeYear(const Map& relief) {
    const Circulation circulation(relief);
    const std::vector<float> volumes(monthCount * depthsM.size() * cellCount);
    Year year = {volumes, volumes, volumes, std::vector<float>(size_t{monthCount} * cellCount)};
    parallelEach(monthCount, [&](int month) {
        const Carbon carbon = carbonOn(middleOf(month), depthsM, circulation, relief);
        const auto put = [&](std::vector<float>& to, size_t map, const Map& values, float depthM) {
            for (int cell = 0; cell < cellCount; ++cell)
                to[map * cellCount + cell] = -relief[cell] > depthM ? values[cell] : NAN;
        };
        put(year.flux, month, carbon.flux, 0);
        for (size_t level = 0; level < depthsM.size(); ++level) {
            const Velocity flow = circulation.at(middleOf(month), depthsM[level]);
            const size_t map = month * depthsM.size() + level;
            const float top = depthsM[level > 0 ? level - 1 : 0];  // the lowest cell reaches into the floor
            put(year.east, map, flow.east, top);
            put(year.north, map, flow.north, top);
            put(year.doc, map, carbon.doc[level], top);
        }
    });
    return year;
}

void writeDemo(const Map& relief, const char* path) {
    const auto series = [](int count, auto value) {
        std::vector<float> values(count);
        for (int n = 0; n < count; ++n) values[n] = value(n);
        return values;
    };
    const Writer file(path);
    file.describe(NC_GLOBAL, {{"Conventions", "CF-1.8"},
                              {"title", "East China Sea: illustrative currents and carbon"},
                              {"comment",
                               "The relief is ETOPO5 (NOAA). Everything else is generated, and is no "
                               "measurement or model result."}});
    const int time =
        file.axis("time", series(monthCount, middleOf),
                  {{"units", "days since 2021-01-01"}, {"calendar", "standard"}, {"bounds", "time_bounds"}});
    file.floats("time_bounds", {time, file.dimension("ends", 2)},
                series(2 * monthCount, [](int n) { return monthStarts[(n + 1) / 2]; }), {});
    const int depth =
        file.axis("depth", depthsM, {{"units", "m"}, {"positive", "down"}, {"standard_name", "depth"}});
    const int lat = file.axis("lat", series(ny, [](int j) { return south + j / cellsPerDegree; }),
                              {{"units", "degrees_north"}});
    const int lon = file.axis("lon", series(nx, [](int i) { return west + i / cellsPerDegree; }),
                              {{"units", "degrees_east"}});

    const Year year = makeYear(relief);
    const auto names = [](const char* longName, const char* standardName, const char* units) {
        return Writer::Attributes{{"long_name", longName}, {"standard_name", standardName}, {"units", units}};
    };
    file.field("doc", {time, depth, lat, lon}, year.doc, 0.02F,
               names("dissolved organic carbon",
                     "mole_concentration_of_dissolved_organic_carbon_in_sea_water", "mmol m-3"));
    file.field("flux", {time, lat, lon}, year.flux, 0.005F,
               names("sea-to-air CO2 flux", "surface_upward_mole_flux_of_carbon_dioxide", "mmol m-2 d-1"));
    file.field("u", {time, depth, lat, lon}, year.east, 0.001F,
               names("eastward velocity", "eastward_sea_water_velocity", "m s-1"));
    file.field("v", {time, depth, lat, lon}, year.north, 0.001F,
               names("northward velocity", "northward_sea_water_velocity", "m s-1"));
    file.field("relief", {lat, lon}, relief, 1, names("relief (ETOPO5)", "bedrock_altitude", "m"));
    file.close();
}

}  // namespace
}  // namespace fluxscope::demo

int main(int argc, char** argv) try {
    if (argc != 3) throw std::runtime_error("usage: make_demo RELIEF.nc OUTPUT.nc");
    fluxscope::demo::writeDemo(fluxscope::demo::readRelief(argv[1]), argv[2]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "make_demo: %s\n", error.what());
    return 1;
}
