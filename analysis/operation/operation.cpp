// The list of operations, and the executor that runs one on this machine.
#include "analysis/operation/operation.h"

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "data/core/text.h"
#include "data/device/parallel.h"

namespace fluxscope {
namespace {

std::vector<Operation>& registry() {
    static std::vector<Operation> all;
    return all;
}

}  // namespace

Registration::Registration(Operation operation) {
    const auto place = std::ranges::lower_bound(registry(), operation.name, {}, &Operation::name);
    registry().insert(place, std::move(operation));
}

std::span<const Operation> operations() { return registry(); }

const Operation& operation(std::string_view name) {
    std::vector<std::string> names;
    for (const Operation& candidate : operations()) {
        if (candidate.name == name) return candidate;
        names.push_back(candidate.name);
    }
    throw Error("there is no command " + std::string(name), "choose one of " + join(names));
}

Arguments Arguments::of(const Invocation& invocation) {
    Arguments arguments(operation(invocation.operation).parameters, invocation.arguments);
    arguments.command_ = commandLine(invocation);
    return arguments;
}

Result runLocally(const Invocation& invocation, const SourcePtr& source, const Progress& progress) {
    const Operation& declared = operation(invocation.operation);
    if (!declared.plan) throw Error(declared.name + " draws, and only fluxscope-view can run it");
    progress.advanceTo(0);
    const Plan plan = declared.plan(source, Arguments::of(invocation));

    // The parts stop when the caller asks, and when one of them has failed.
    std::stop_source stop;
    const std::stop_callback forward(progress.stop, [&] { stop.request_stop(); });
    std::mutex mutex;
    std::exception_ptr failure;
    std::vector<double> done(plan.partCount);
    double doneInAll = 0;
    std::vector<nlohmann::json> parts(plan.partCount);
    parallelEach(parts.size(), [&](size_t part) {
        const Progress own{stop.get_token(), [&](double fraction) {
                               const std::scoped_lock lock(mutex);
                               doneInAll += fraction - std::exchange(done[part], fraction);
                               if (progress.report) progress.report(std::min(doneInAll / parts.size(), 1.0));
                           }};
        try {
            own.throwIfCancelled();
            parts[part] = plan.runPart(part, own);
            own.advanceTo(1);
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (!failure) failure = std::current_exception();
            stop.request_stop();
        }
    });
    if (failure) std::rethrow_exception(failure);
    return plan.merge(parts);
}

}  // namespace fluxscope
