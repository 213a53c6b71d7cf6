// What the tests of jobs share: a sea, the command line, and the comparison of a job with a local run.
#pragma once

#include <format>

#include "analysis/cluster/jobs.h"
#include "data/core/process.h"
#include "data/core/text.h"
#include "data/write/places.h"
#include "tests/analysis/made_fields.h"
#include "tests/app/programs.h"
#include "tests/remote/fixtures.h"
#include "tests/remote/rig/engines.h"

namespace fluxscope::test {

using Words = std::vector<std::string>;
using State = JobStatus::State;

inline Words operator+(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

// Four years of months, with an island and every input that an operation may want.
inline std::string writeWorld(const std::string& name = "world.nc") {
    NetcdfBuilder builder = monthly(cellsOver({120, 20, 140, 36}, 0.5, name), 48);
    builder.depth({5, 20, 60});
    const auto add = [&](const std::string& variable, const Words& axes, double mean, double swing,
                         const AttributeValues& attributes) {
        const auto value = [=](At at) {
            const double turn =
                at["lon"] * swing + at["lat"] * at["time"] / 7 + (axes.size() > 3 ? at["depth"] : 0);
            return std::hypot(at["lon"] - 135, at["lat"] - 32) < 1.5
                       ? NAN
                       : mean + swing * (std::sin(turn) + std::cos(at["time"] / 1.91) + at["time"] / 50);
        };
        std::vector<size_t> chunks = {1, 8, 40};
        if (axes.size() > 3) chunks.insert(chunks.begin(), 1);
        builder.variable(variable, axes, value, attributes, {.chunks = chunks, .filter = Storage::Deflate});
    };
    add("flux", mapAxes, -0.3, 1, {{"units", "mol m-2 yr-1"}, {"positive", "up"}});
    add("sst", mapAxes, 18, 4, {{"units", "degC"}});
    add("sss", mapAxes, 32, 0.7, {{"units", "1e-3"}});
    add("wind", mapAxes, 7, 2, {{"units", "m s-1"}});
    add("pco2", mapAxes, 360, 20, {{"units", "uatm"}});
    add("doc", volumeAxes, 70, 5, {{"units", "mmol m-3"}});
    add("u", volumeAxes, 0.1, 0.11, {{"units", "m s-1"}, {"standard_name", "eastward_sea_water_velocity"}});
    add("v", volumeAxes, 0, 0.07, {{"units", "m s-1"}, {"standard_name", "northward_sea_water_velocity"}});
    return builder.write();
}

// Empty if the two files or stores hold the same fields, bit for bit.
inline std::string differenceOfFields(const std::string& one, const std::string& other) {
    const SourcePtr expected = openSource({{one}}), actual = openSource({{other}});
    if (expected->fields.empty() || expected->fields.size() != actual->fields.size()) return "the variables";
    for (const FieldPtr& field : expected->fields) {
        const FieldPtr its = actual->field(field->info().name);
        const std::vector<float> ours = readAll(*field), theirs = readAll(*its);
        if (field->info().time != its->info().time || field->info().units != its->info().units ||
            !std::ranges::equal(std::as_bytes(std::span(ours)), std::as_bytes(std::span(theirs))))
            return field->info().name;
    }
    return "";
}

// With the settings of isolate(), and no display.
inline Outcome command(const Words& words) {
    return runProgram(words, QProcess::systemEnvironment().filter(QRegularExpression("^(?!DISPLAY=)")));
}

// Throws if it fails.
inline std::string outputOf(const Words& words) {
    const Outcome outcome = command(words);
    if (outcome.status != 0) throw std::runtime_error(join(words, " ") + " failed: " + outcome.errors);
    return outcome.out;
}

inline std::string launched(const Words& words) {
    return std::string(trimmed(outputOf(words + Words{"--detach"})));
}

// As it is when it has come that far, or has ended.
inline JobStatus statusOnce(const std::string& id,
                            const std::function<bool(const JobStatus&)>& isThere = {}) {
    const auto isOver = [&](const JobStatus& status) {
        return !status.isActive() || (isThere && isThere(status));
    };
    return follow(savedJob(id), isOver, {}).status;
}

// A profile's program that runs those lines first. In them, $4 is the number of the part, or "merge".
inline std::string programAfter(const std::string& lines) {
    const std::string path = scratchPath("program");
    writeFile(path,
              std::format("#!/bin/sh\n[ \"$2\" = work ] && {{\n{}\n}}\nexec fluxscope \"$@\"\n", lines));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
}

// A budget, a trend map, a pack and a film of the file. Empty if each equals that of a local run.
inline std::string differenceFromLocal(const std::string& kind, const std::string& file,
                                       const std::string& profile) {
    const Words on = {"--on", profile, "--parts", "3"};
    if (kind == "budget") {
        const Words words = {"budget", file, "--by", "month", "--region", "122,22,138,35"};
        const std::string local = outputOf(words), far = outputOf(words + on);
        return far == local && split(local, "\n").size() == 49 ? "" : far;
    }
    const std::string name = kind == "trend" ? "trend.nc" : kind == "pack" ? "sea.zarr" : "film.mp4";
    const std::string local = scratchPath(name), far = scratchPath(name);
    const Words words = kind == "film" ? Words{"render",    file, "--var", "doc", "--size", "160x120",
                                               "--seconds", "1",  "--fps", "9",   "-o"}
                                       : Words{kind, file, "--var", "flux", "-o"};
    outputOf(words + Words{local});
    outputOf(words + Words{far} + on);
    if (savedJobs()[0].status.partCount != 3) return "it was not split";
    if (kind != "film") return differenceOfFields(local, far);
    const char* const frames = "ffmpeg -v error -i \"file:$1\" -f framemd5 -";
    return filmFacts(far) == "h264,160,120,9" && printedBy(frames, far) == printedBy(frames, local)
               ? ""
               : "the frames";
}

inline void addKindsOfJob() {
    QTest::addColumn<QString>("kind");
    for (const char* kind : {"budget", "trend", "pack", "film"}) QTest::newRow(kind) << kind;
}

}  // namespace fluxscope::test
