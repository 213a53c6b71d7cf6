#include "analysis/remote/far_run.h"

#include <format>

#include "data/core/text.h"
#include "data/ssh/far_source.h"

namespace fluxscope {
namespace {

Message toMessage(const Result& result) {
    Message cells = Message::array();
    for (const std::vector<Cell>& row : result.table.rows) {
        for (const Cell& cell : row) std::visit([&](const auto& value) { cells.push_back(value); }, cell);
    }
    return {result.table.columns, cells, result.text, result.notes};
}

Result resultFrom(const Message& message) {
    Result result = {.table = {message.at(0)}, .text = message.at(2), .notes = message.at(3)};
    auto& [columns, rows] = result.table;
    for (const Message& cell : message.at(1)) {
        if (rows.empty() || rows.back().size() == columns.size()) rows.emplace_back();
        rows.back().push_back(cell.is_string() ? Cell(cell.get<std::string>()) : Cell(cell.get<double>()));
    }
    return result;
}

// A login node is shared, so long work is sent to the queue.
Error overLimit(double bytes, const Invocation& farInvocation, const Profile& profile) {
    Invocation job = farInvocation;
    // A job starts in the home folder, and a quoted "~" would not be expanded.
    for (std::string& path : job.source.paths)
        path.erase(0, path.starts_with("~/") && path.size() > 2 ? 2 : 0);
    const std::string command = commandLine(job);
    const std::string script =
        (profile.setup.empty() ? "" : join(split(profile.setup, "\r\n"), "; ") + "; ") +
        programWord(profile) + command.substr(command.find(' '));
    return Error(
        std::format("this would read about {} GB on {}, whose profile allows {} GB",
                    numberText(bytes / 1e9, 3), profile.host, numberText(profile.readLimitGb)),
        std::format("ask for less, raise readLimitGb, or run it there as a cluster job: sbatch --wrap {}",
                    shellWord(script)));
}

}  // namespace

std::string underHome(const std::string& path) {
    const char* home = std::getenv("HOME");
    return home && path.starts_with("~/") ? home + path.substr(1) : path;
}

Result runOverSsh(const Invocation& invocation, const SourcePtr& source, const Progress& progress) {
    const FarSource& far = *source->far;
    const Profile profile = profileOf(far.target().host);
    const double mostBytes = profile.readLimitGb * 1e9;
    Invocation there = {invocation.operation, far.farSpec(), invocation.arguments};
    if (const auto output = there.arguments.find("output"); output != there.arguments.end()) {
        if (!isAddress(output->second)) {
            const Plan plan = planOf(invocation, source);
            if (plan.bytesToRead > mostBytes) throw overLimit(plan.bytesToRead, there, profile);
            return runPlan(plan, *source, progress);
        }
        if (schemeOf(output->second) != "ssh" ||
            SshTarget(Address(output->second)).address() != far.target().address())
            throw Error(withoutSecrets(output->second) + " is not on the source's host",
                        "write there, or to a local file");
        output->second = farPathOf(Address(output->second));
    }
    const Message reply = far.ask({{"ask", "run"},
                                   {"operation", there.operation},
                                   {"arguments", there.arguments},
                                   {"mostBytes", mostBytes}},
                                  progress.report);
    if (reply.is_number()) throw overLimit(reply, there, profile);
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
