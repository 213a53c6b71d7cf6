// The list of operations, and the executor that runs one on this machine.
#include "analysis/operation/operation.h"

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "analysis/operation/named_paths.h"
#include "analysis/operation/spread.h"
#include "analysis/remote/far_run.h"
#include "data/archive/archive.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/remote/address.h"
#include "data/source/paths.h"

namespace fluxscope {
namespace {

std::vector<Operation>& registry() {
    static std::vector<Operation> all;
    return all;
}

// Those on how the source was read come last.
Result withOwnNotesFirst(Result result, const Source& source) {
    std::ranges::stable_partition(result.notes, [&](const std::string& note) {
        return std::ranges::none_of(source.fields, [&](const FieldPtr& field) {
            const std::vector<std::string>& said = field->info().assumptions;
            return std::ranges::any_of(said, [&](const std::string& each) { return note.ends_with(each); });
        });
    });
    return result;
}

Plan withNoteOnSeas(Plan plan, const Arguments& arguments) {
    if (std::ranges::any_of(arguments.list("region"),
                            [](const std::string& text) { return text != "seas" && namesSeas(text); }))
        plan.notes.emplace_back(
            "A named sea leaves out the gulfs and seas within it that have names of their own; join them "
            "with +.");
    return plan;
}

Result finished(Result result, const Plan& plan, const Source& source) {
    result.notes.insert(result.notes.end(), plan.notes.begin(), plan.notes.end());
    for (const FieldPtr& field : source.fields) {
        if (field->info().time) result.calendar = field->info().time->calendar;
    }
    return withOwnNotesFirst(std::move(result), source);
}

void forEachPart(const Source& source, int count, const std::function<void(int)>& run) {
    const auto remote =
        std::ranges::find(source.fields, true, [](const FieldPtr& field) { return field->info().isRemote; });
    remote != source.fields.end() ? forEachRead((*remote)->info(), count, mapBox((*remote)->info(), 0), run)
                                  : parallelEach(count, run);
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

bool onlyWrites(const Operation& operation) {
    return std::ranges::any_of(operation.parameters,
                               [](const Parameter& each) { return each.name == "output" && each.required; });
}

bool runsOnlyWhenAsked(const Operation& operation) {
    return onlyWrites(operation) || operation.changesLibrary;
}

bool mayWrite(const Operation& operation) {
    return std::ranges::count(operation.parameters, "output", &Parameter::name) > 0 && !onlyWrites(operation);
}

std::vector<std::string> endingsOfOutput(const Operation& operation) {
    const auto output = std::ranges::find(operation.parameters, "output", &Parameter::name);
    return output == operation.parameters.end() ? std::vector<std::string>() : output->choices;
}

Arguments Arguments::of(const Invocation& invocation) {
    Arguments arguments(operation(invocation.operation).parameters, invocation.arguments);
    arguments.command_ = invocation.recordedAs.empty() ? commandLine(invocation) : invocation.recordedAs;
    arguments.job_ = invocation.job;
    arguments.overrides_ = invocation.source.overrides;
    return arguments;
}

SourcePtr openSourceOf(const Invocation& invocation, const Progress& progress) {
    const Operation::Reads reads = operation(invocation.operation).reads;
    const std::vector<std::string>& paths = invocation.source.paths;
    if (reads == Operation::Reads::Library && !isAddress(paths.at(0)) &&
        (paths.size() != 1 ||
         !(isLibrary(paths[0]) || (invocation.operation == "sql" && Archive::at(paths[0])))))
        throw Error(join(paths, " ") + " is not a library",
                    "make one with `fluxscope import FILE --into FOLDER`");
    return reads == Operation::Reads::Files || (reads == Operation::Reads::Library && !isAddress(paths[0]))
               ? std::make_shared<const Source>(Source{invocation.source})
               : openSource(invocation.source, progress);
}

Result runOperation(const Invocation& invocation, const SourcePtr& source, const Progress& progress,
                    bool wantsMaps) {
    const ErrandScope errand(progress.stop);
    progress.advanceTo(0);
    if (source->far) return runOverSsh(invocation, source, progress, wantsMaps);
    const SourcePtr whole = source->isProvisional ? openSource(source->spec, {progress.stop}) : source;
    return runPlan(planOf(invocation, whole), *whole, progress);
}

Plan planOf(const Invocation& invocation, const SourcePtr& source) {
    const Operation& declared = operation(invocation.operation);
    if (!declared.plan) throw Error(declared.name + " draws, and only fluxscope-view can run it");
    const Arguments arguments = Arguments::of(invocation);
    if (declared.reads == Operation::Reads::Fields && source->library)
        throw Error(source->spec.paths[0] + " is a library, and " + declared.name + " needs a field",
                    "see rollup, series and sql");
    if (const std::string output = arguments.text("output"); isAddress(output) && !addsToOutput(declared))
        checkFolderOf(output);
    if (invocation.source.overrides == source->spec.overrides)
        return withNoteOnSeas(declared.plan(source, arguments), arguments);
    // It may have more of them, for the files of its inputs.
    const auto own = std::make_shared<Source>(*source);
    own->spec.overrides = invocation.source.overrides;
    return withNoteOnSeas(declared.plan(own, arguments), arguments);
}

Result runPlan(const Plan& plan, const Source& source, const Progress& progress) {
    if (plan.whole) {
        const ErrandScope errand(progress.stop);
        Result result = plan.whole(progress);
        progress.advanceTo(1);
        return finished(std::move(result), plan, source);
    }
    // The parts stop when the caller asks, and when one of them has failed.
    std::stop_source stop;
    const std::stop_callback forward(progress.stop, [&] { stop.request_stop(); });
    std::mutex mutex;
    std::exception_ptr failure;
    std::vector<double> done(plan.partCount);
    double doneInAll = 0;
    std::vector<nlohmann::json> parts(plan.partCount);
    const auto runPart = [&](size_t part) {
        const ErrandScope errand(stop.get_token());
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
    };
    forEachPart(source, plan.partCount, runPart);
    if (failure) std::rethrow_exception(failure);
    return finished(plan.merge(parts), plan, source);
}

Spread spreadOf(const Plan& plan, const SourcePtr& source) {
    Spread spread = plan.spread ? plan.spread() : Spread();
    if (!plan.whole) {
        const auto merge = [plan](const PieceAt& at, const Progress&) {
            std::vector<nlohmann::json> parts(plan.partCount);
            parallelEach(plan.partCount, [&](int part) { parts[part] = at(part); });
            return plan.merge(parts);
        };
        spread = {
            plan.partCount, plan.runPart, merge, plan.partsAreLong ? 1 : 16,
            [source](int count, const std::function<void(int)>& run) { forEachPart(*source, count, run); }};
    }
    spread.merge = [=, merge = spread.merge](const PieceAt& at, const Progress& progress) {
        return finished(merge(at, progress), plan, *source);
    };
    spread.whole = [=](const Progress& progress) { return runPlan(plan, *source, progress); };
    return spread;
}

Spread planned(const Invocation& invocation, const Progress& progress) {
    const SourcePtr source = openSourceOf(invocation, {progress.stop});
    return spreadOf(planOf(invocation, source), source);
}

}  // namespace fluxscope
