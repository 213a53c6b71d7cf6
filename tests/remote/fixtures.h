// The files that the remote tests serve, and their comparison with what is read locally.
#pragma once

#include <bit>
#include <filesystem>
#include <sstream>

#include "analysis/operation/operation.h"
#include "tests/analysis/running.h"
#include "tests/remote/rig/proxy.h"
#include "tests/remote/rig/servers.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

namespace fluxscope::test {

// A server vouches only for files that are not brand new.
inline void age(const std::string& folder, int hours = 2) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        last_write_time(entry.path(),
                        std::filesystem::file_time_type::clock::now() - std::chrono::hours(hours));
}

struct Sea {
    int nx = 150;
    int ny = 90;
    int steps = 6;
    int firstDay = 0;
    double offset = 0;
    NetcdfBuilder::Format format = NetcdfBuilder::Netcdf4;
    Storage storage = {.chunks = {1, 45, 50}, .shuffle = true, .filter = Storage::Deflate};

    // A flux that is stored positive down, with an island, and noise so that it does not compress to nothing.
    std::string write(const std::string& path) const {
        std::vector<double> bounds;
        for (int step = 0; step < steps; ++step)
            bounds.insert(bounds.end(), {1.0 * firstDay + step, firstDay + step + 1.0});
        const auto flux = [this](At at) {
            const uint32_t noise =
                (at.index("lon") * 7919U + at.index("lat") * 104729U + at.index("time")) * 2654435761U;
            return std::hypot(at["lon"] - 130, at["lat"] - 25) < 2
                       ? NAN
                       : offset + std::sin(at["lon"] / 3 + at["time"]) + at["lat"] / 30 + noise * 1e-11;
        };
        return NetcdfBuilder(path, format)
            .time(evenly(firstDay + 1, 1, steps))
            .bounds("time", bounds)
            .lat(evenly(20 + 9.0 / ny, 18.0 / ny, ny))
            .lon(evenly(120 + 15.0 / nx, 30.0 / nx, nx))
            .variable("flux", {"time", "lat", "lon"}, flux, {{"units", "mol m-2 yr-1"}, {"positive", "down"}},
                      storage)
            .write();
    }
};

inline std::string csvOf(const Result& result) {
    std::ostringstream out;
    writeCsv(result.table, out);
    return out.str();
}

inline std::string budgetOf(const std::string& path) {
    return csvOf(run("budget", {{path}}, {{"by", "step"}}));
}

// Empty if the two have the same variables, axes and grids, and bit for bit the same values in some of their
// maps.
inline std::string differenceBetween(const Source& local, const Source& remote) {
    if (local.fields.size() != remote.fields.size() || local.skipped.size() != remote.skipped.size())
        return "the variables";
    if (local.attributes != remote.attributes || local.currents.has_value() != remote.currents.has_value())
        return "the attributes";
    for (size_t n = 0; n < local.fields.size(); n += local.fields.size() / 6 + 1) {
        const FieldInfo& ours = local.fields[n]->info();
        const FieldInfo& theirs = remote.fields[n]->info();
        const auto facts = [](const FieldInfo& of) {
            return std::tuple(of.name, of.units, of.positive, of.depth, of.time, of.assumptions,
                              of.grid->extent(), of.grid->cellCount());
        };
        if (facts(ours) != facts(theirs) || !theirs.isRemote) return "the description of " + ours.name;
        for (const int stride : {1, 4}) {
            const Box box =
                mapBox(ours, stride == 1 ? ours.stepCount() - 1 : 0, ours.levelCount() / 2, stride);
            std::vector<float> expected(box.size());
            std::vector<float> values(box.size());
            local.reported(ours.name)->read(box, expected);
            remote.reported(ours.name)->read(box, values);
            if (!std::ranges::equal(std::as_bytes(std::span(expected)), std::as_bytes(std::span(values))))
                return "the values of " + ours.name;
        }
    }
    return "";
}

// Each public file and store that opens here, as a path within their folder.
inline std::vector<std::string> realFiles() {
    std::vector<std::string> files;
    const std::string root = realData("");
    std::error_code error;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root, error)) {
        if (entry.is_regular_file() &&
            errorOf([&] { openSource({{entry.path()}}); }).cause == "nothing was thrown")
            files.push_back(entry.path().lexically_relative(root));
    }
    return files;
}

}  // namespace fluxscope::test
