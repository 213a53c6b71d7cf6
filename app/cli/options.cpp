#include "app/cli/options.h"

#include <algorithm>

#include "analysis/operation/named_paths.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

std::string tableCell(const std::string& text) { return join(split(text, "|"), "\\|"); }

std::string usageOf(const Parameter& parameter) {
    const std::string names = join(split(optionNames(parameter), ","), ", ");
    return std::string(trimmed(names + " " + placeholder(parameter)));
}

std::string tableOf(std::span<const Parameter> options) {
    std::string rows = "| Option | Meaning |\n|---|---|\n";
    for (const Parameter& each : options)
        rows += "| `" + tableCell(usageOf(each)) + "` | " + tableCell(explanation(each)) + ". |\n";
    return rows;
}

std::string section(const Operation& operation) {
    const bool window = operation.name.empty();
    std::string usage = window
                            ? "fluxscope [SOURCE...]"
                            : "fluxscope " + operation.name +
                                  (operation.reads == Operation::Reads::Library ? " LIBRARY" : " SOURCE...");
    if (&operation == &jobsOperation())
        usage = "fluxscope jobs list|log|cancel|retry|fetch|remove|test [ID or PROFILE]";
    for (const Parameter& parameter : optionsOf(operation)) {
        if (parameter.isLastWord) {
            usage += parameter.name == "query" ? " QUERY" : " NAME";
        } else if (parameter.required) {
            usage += " " + split(optionNames(parameter), ",")[0] + " " + placeholder(parameter);
        }
    }
    return "\n## " + (window ? "The window" : operation.name) + "\n\n" + operation.summary + ".\n\n    " +
           usage + " [OPTIONS]\n\n" + tableOf(optionsOf(operation));
}

}  // namespace

const Operation& windowOperation() {
    static const Operation window{
        .summary = "Opens a source or a workspace (a .fluxscope file) in the window; with neither, the demo",
        .parameters = {
            {.name = "var", .type = Parameter::Type::Variable, .help = "The variable to show first"}}};
    return window;
}

const Operation& serveOperation() {
    static const Operation serve{
        .name = "serve",
        .summary = "The far side of an ssh:// source. Fluxscope starts it there by itself",
        .parameters = {{.name = "threads",
                        .type = Parameter::Type::Integer,
                        .help = "How many cores to use",
                        .least = 1,
                        .most = 256}}};
    return serve;
}

const Operation& jobsOperation() {
    static const Operation jobs{
        .name = "jobs",
        .summary = "Lists, follows and fetches the jobs that --on has started",
        .parameters = {
            {.name = "follow", .type = Parameter::Type::Flag, .help = "With log: go on until the job ends"},
            {.name = "forget",
             .type = Parameter::Type::Flag,
             .help = "With remove: delete only its record, and do not ask its host"}}};
    return jobs;
}

std::string jobsActions() {
    return "list; log, cancel, retry, fetch or remove with a job's id; or test with a profile";
}

const std::vector<Parameter>& runningOptions() {
    using enum Parameter::Type;
    static const std::vector<Parameter> options = {
        {.name = "on", .help = "Run as a job with that cluster profile, wait, and fetch the result"},
        {.name = "parts",
         .type = Integer,
         .help = "With --on: the most parts to split it into. Default: by its size",
         .least = 1,
         .most = 1e6},
        {.name = "detach", .type = Flag, .help = "With --on: print the job's id, and do not wait"},
        {.name = "dry-run",
         .type = Flag,
         .help = "With --on: print its script and what would be copied, and send nothing"},
        {.name = "part", .help = "Run only part I of N, with I from 1"},
        {.name = "merge",
         .type = Integer,
         .help = "Merge that many parts into the result",
         .least = 1,
         .most = 1e6},
        {.name = "parts-in",
         .help = "The folder, or the address in a bucket, that --part and --merge share"}};
    return options;
}

std::vector<Parameter> optionsOf(const Operation& operation) {
    std::vector<Parameter> options = operation.parameters;
    if (&operation == &jobsOperation()) {
        options.push_back({.name = "output",
                           .type = Parameter::Type::File,
                           .help = "With fetch: where to put the job's table or output. Default: where the "
                                   "job's command asked"});
        return options;
    }
    if (!operation.plan) {
        options.push_back({.name = "memory",
                           .type = Parameter::Type::Number,
                           .help = "The memory budget. Default: a quarter of the machine's",
                           .unit = "MB",
                           .least = 16});
    } else if (std::ranges::count(options, "output", &Parameter::name) == 0) {
        options.push_back({.name = "output",
                           .type = Parameter::Type::File,
                           .help =
                               "Write a .csv, .xlsx, .json or .txt file, which records the command. Default: "
                               "standard output"});
    }
    if (&operation == &serveOperation() ||
        (operation.reads != Operation::Reads::Fields && !addsToOutput(operation)))
        return options;
    options.push_back({.name = "set",
                       .help = "Supply or override metadata, such as units or positive (up, down). An empty "
                               "value removes it. A variable of another file is FILE:VAR",
                       .repeats = true});
    return options;
}

std::string optionNames(const Parameter& parameter) {
    return (parameter.alias.empty() ? "" : "--" + parameter.alias + ",") +
           (parameter.name == "output" ? "-o,--" : "--") + parameter.name;
}

std::string placeholder(const Parameter& parameter) {
    switch (parameter.type) {
        case Parameter::Type::Flag:
            return "";
        case Parameter::Type::Integer:
            return "N";
        case Parameter::Type::Number:
            return parameter.unit == "MB" ? "MB" : "NUMBER";
        case Parameter::Type::Text:
            return parameter.name == "set"        ? "VAR.ATTRIBUTE=VALUE"
                   : parameter.name == "on"       ? "PROFILE"
                   : parameter.name == "part"     ? "I/N"
                   : parameter.name == "parts-in" ? "FOLDER"
                                                  : "TEXT";
        case Parameter::Type::Choice:
            return join(parameter.choices, "|");
        case Parameter::Type::Variable:
            return "NAME";
        case Parameter::Type::Time:
            return "TIME";
        case Parameter::Type::Place:
            return "LON,LAT[,DEPTH]";
        case Parameter::Type::Region:
            return "REGION";
        case Parameter::Type::Line:
            return "LON,LAT,LON,LAT...";
        case Parameter::Type::Input:
            return "X";
        case Parameter::Type::Labelled:
            return "LABEL=FILE[:VAR]";
        case Parameter::Type::Formula:
            return "'NAME = ...'";
        case Parameter::Type::Table:
            return "TABLE";
        case Parameter::Type::File:
            return "FILE";
        case Parameter::Type::Size:
            return "WxH";
    }
    return "";
}

std::string explanation(const Parameter& parameter) {
    std::vector<std::string> sentences{parameter.help};
    if (!parameter.unit.empty()) sentences.push_back("Unit: " + parameter.unit);
    if (parameter.least) sentences.push_back("At least " + numberText(*parameter.least));
    if (parameter.most) sentences.push_back("At most " + numberText(*parameter.most));
    if (!parameter.fallback.empty()) sentences.push_back("Default: " + parameter.fallback);
    if (parameter.repeats) sentences.emplace_back("May be repeated");
    if (parameter.required) sentences.emplace_back("Required");
    return join(sentences, ". ");
}

std::string sourceHelp(const Operation& operation) {
    if (operation.reads == Operation::Reads::Library)
        return operation.name == "sql" ? "A library, or an archive of scenes" : "A library";
    return operation.plan ? "Files, a folder, a quoted glob or an address"
                          : "Files, a folder, a quoted glob, an address or a workspace";
}

std::string referencePage() {
    std::string page =
        "# Commands\n\n"
        "This page is generated from the declarations: `fluxscope --reference > docs/commands.md`.\n\n"
        "A SOURCE is one or more files, a folder or a quoted glob, here or at an [address](remote.md).\n"
        "An X is a variable, `FILE:VARIABLE`, a table by time or a number ([inputs](flux.md#inputs)), and a "
        "REGION is\n"
        "[any of several things](budgets.md#regions). Tables go to standard output as CSV, with\n"
        "times in ISO 8601 and an empty cell for a missing value. Notes and progress go to standard error.\n"
        "The exit status is 0, 1 for bad input or a failure, or 2 for a wrong command line. Ctrl-C stops a\n"
        "command and leaves no partial file; `pack` keeps its work, to resume from.\n";
    page += "\nEach command on a SOURCE also takes these, to run [on a cluster](clusters.md):\n\n" +
            tableOf(runningOptions());
    page += section(windowOperation()) + section(jobsOperation());
    for (const Operation& operation : operations()) page += section(operation);
    return page;
}

}  // namespace fluxscope
