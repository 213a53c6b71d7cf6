// Carries the particles of a file (doubles: lon, lat, depth) through a source's currents, and writes them
// back. Prints the seconds on one core and on all, without the reading of the currents.
#include <oneapi/tbb/global_control.h>

#include <cstdio>

#include "analysis/advection/drift.h"
#include "tests/benchmarks/raw_file.h"
#include "tests/gpu/timing.h"

using namespace fluxscope;
using namespace fluxscope::test;

int main(int argc, char** argv) try {
    if (argc != 6) throw Error("usage: advection_benchmark SOURCE STARTS ENDS STEP_SECONDS STEPS");
    const SourcePtr source = openSource({{argv[1]}});
    const Currents& currents = currentsOf(*source);
    const FieldInfo& info = currents.east->info();
    using Triple = std::array<double, 3>;
    std::vector<Drift::Position> starts;
    for (const auto& [lon, lat, depth] : readRaw<Triple>(argv[2]))
        starts.push_back({info.grid->locate({lon, lat}).value(), depth});
    const Drift::Settings settings = {cpuBackend("").backend, info.time->steps[0].instant,
                                      std::stod(argv[4])};
    const double end = settings.startSeconds + settings.longestStepSeconds * std::stod(argv[5]);

    std::vector<Triple> ends;
    for (const size_t threads :
         {size_t{1}, tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)}) {
        Drift drift(currents, starts, settings);
        drift.prepareFor(end);
        const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
        std::printf("%g ", secondsOf([&] { drift.advanceTo(end); }));
        ends.clear();
        for (const Drift::Position& position : drift.positions()) {
            const LonLat place = info.grid->position(position.at);
            ends.push_back({place.lon, place.lat, position.depthM});
        }
    }
    writeRaw(argv[3], ends);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
