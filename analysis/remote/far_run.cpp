#include "analysis/remote/far_run.h"

#include <format>

#include "analysis/operation/result_message.h"
#include "data/core/text.h"
#include "data/source/reference.h"
#include "data/ssh/far_source.h"

namespace fluxscope {

namespace {

bool isOnHost(const std::string& path, const FarSource& far) {
    return schemeOf(path) == "ssh" && SshTarget(Address(path)).address() == far.target().address();
}

// A value as the far side must be given it; nothing if it names a file that only this side can read.
std::optional<std::string> farValue(const Parameter& parameter, const std::string& text,
                                    const Source& source) {
    using Type = Parameter::Type;
    if (parameter.type == Type::Table ||
        (parameter.type == Type::Formula && text.find_first_of("\"'") != std::string::npos))
        return {};
    if (parameter.type != Type::Input && parameter.type != Type::Labelled && parameter.type != Type::Region)
        return text;
    const size_t label = parameter.type == Type::Labelled ? text.find('=') + 1 : 0;
    const Reference reference(text.substr(label));
    if (!parseNumbers(text).empty() || !reference.namesFile()) return text;
    if (parameter.type == Type::Region && !isAddress(reference.path)) {
        const std::vector<Region> regions = regionsFromText(text, source.spec.overrides);
        return regions[0].shape ? std::optional(asGeoJson(regions)) : std::nullopt;
    }
    const auto isOverridden = [&](const auto& entry) {
        return entry.first.starts_with(reference.path + ":");
    };
    if (!isOnHost(reference.path, *source.far) || std::ranges::any_of(source.spec.overrides, isOverridden))
        return {};
    const std::string path = farPathOf(Address(reference.path));
    return text.substr(0, label) + path.substr(path.starts_with("~/") ? 2 : 0) +
           text.substr(label + reference.path.size());
}

// False if the operation cannot run there.
bool translate(std::map<std::string, std::string>& arguments, const Operation& declared,
               const Source& source) {
    for (const Parameter& parameter : declared.parameters) {
        if (!arguments.contains(parameter.name) || arguments[parameter.name].empty()) continue;
        std::string& text = arguments[parameter.name];
        std::vector<std::string> values = parameter.repeats ? split(text, "\n") : std::vector{text};
        for (std::string& value : values) {
            const std::optional<std::string> far = farValue(parameter, value, source);
            if (!far) return false;
            value = *far;
        }
        text = join(values, "\n");
    }
    return true;
}

// A login node is shared, so long work is sent to the queue.
Error overLimit(double bytes, const Profile& profile) {
    return Error(std::format("this would read about {} GB on {}, whose profile allows {} GB",
                             numberText(bytes / 1e9, 3), profile.host, numberText(profile.readLimitGb)),
                 "ask for less, raise readLimitGb, or run it as a cluster job with --on PROFILE");
}

}  // namespace

std::string underHome(const std::string& path) {
    const char* home = std::getenv("HOME");
    return home && path.starts_with("~/") ? home + path.substr(1) : path;
}

Result runOverSsh(const Invocation& invocation, const SourcePtr& source, const Progress& progress,
                  bool wantsMaps) {
    const FarSource& far = *source->far;
    const Profile profile = profileOf(far.target().host);
    const double mostBytes = profile.readLimitGb * 1e9;
    Invocation there = {invocation.operation, far.farSpec(), invocation.arguments};
    const std::string output = there.arguments.contains("output") ? there.arguments["output"] : "";
    const Operation& declared = operation(invocation.operation);
    const bool canRunThere = translate(there.arguments, declared, *source);
    if (isAddress(output)) {
        if (!isOnHost(output, far))
            throw Error(withoutSecrets(output) + " is not on the source's host",
                        "write there, or to a local file");
        if (!canRunThere)
            throw Error("some inputs are not on the host of " + withoutSecrets(output),
                        "copy them there, or write to a local file");
        there.arguments["output"] = farPathOf(Address(output));
    } else if (!output.empty() || !canRunThere || (wantsMaps && mayWrite(declared))) {
        const Plan plan = planOf(invocation, source);
        if (plan.bytesToRead > mostBytes) throw overLimit(plan.bytesToRead, profile);
        return runPlan(plan, *source, progress);
    }
    const Message reply = far.ask({{"ask", "run"},
                                   {"operation", there.operation},
                                   {"arguments", there.arguments},
                                   {"mostBytes", mostBytes}},
                                  progress.report);
    if (reply.is_number()) throw overLimit(reply, profile);
    return resultFrom(reply);
}

Message answerRun(const Message& request, const SourcePtr& source, const Progress& progress) {
    Invocation invocation = {request.at("operation"), source->spec, request.at("arguments")};
    if (invocation.arguments.contains("output"))
        invocation.arguments["output"] = underHome(invocation.arguments["output"]);
    const Plan plan = planOf(invocation, source);
    if (plan.bytesToRead > request.at("mostBytes")) return plan.bytesToRead;
    return toMessage(runPlan(plan, *source, progress));
}

}  // namespace fluxscope
