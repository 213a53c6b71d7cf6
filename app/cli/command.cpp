#include "app/cli/command.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <set>

#include "analysis/cluster/worker.h"
#include "app/cli/options.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/source/reference.h"

namespace fluxscope {
namespace {

bool isCommandOnData(const Operation& operation) {
    return !operation.name.empty() && !operation.changesLibrary && &operation != &serveOperation() &&
           &operation != &jobsOperation();
}

std::vector<Parameter> allOptionsOf(const Operation& operation) {
    std::vector<Parameter> options = optionsOf(operation);
    if (isCommandOnData(operation)) std::ranges::copy(runningOptions(), std::back_inserter(options));
    return options;
}

void checkRunning(const std::map<std::string, std::string>& given) {
    for (const char* name : {"parts", "detach", "dry-run"}) {
        if (given.contains(name) && !given.contains("on"))
            throw Error(std::string("--") + name + " is for a job", "give --on PROFILE");
    }
    const size_t steps = given.count("part") + given.count("merge");
    if (steps + given.count("on") > 1) throw Error("--on, --part and --merge exclude each other", "give one");
    if (steps != given.count("parts-in"))
        throw Error("--part and --merge go with --parts-in", "give one of them, and the folder");
}

void checkJobsWords(const std::vector<std::string>& words) {
    const size_t wanted = words[0] == "list" ? 1 : words[0] == "work" ? 3 : 2;
    if (words.size() != wanted ||
        !isOneOf(words[0], {"list", "log", "cancel", "retry", "fetch", "remove", "test", "work", "drive"}))
        throw Error("jobs cannot do '" + join(words, " ") + "'", "give " + jobsActions());
}

// Values are taken as text. Arguments checks them, in the same words as for a form or a workspace.
void addOptions(CLI::App& app, const Operation& operation) {
    if (&operation == &jobsOperation())
        app.add_option("WORDS")->description(jobsActions())->expected(1, 3)->allow_extra_args()->required();
    else if (&operation != &serveOperation())
        app.add_option("SOURCE")
            ->description(sourceHelp(operation))
            ->expected(1, -1)
            ->allow_extra_args()
            ->required(!operation.name.empty());
    for (const Parameter& parameter : allOptionsOf(operation)) {
        if (parameter.type == Parameter::Type::Flag) {
            app.add_flag(optionNames(parameter))->description(explanation(parameter));
            continue;
        }
        CLI::Option* option = app.add_option(optionNames(parameter))->description(explanation(parameter));
        option->option_text(placeholder(parameter));
        if (parameter.repeats) option->take_all();
    }
}

std::map<std::string, std::string> overridesFrom(const std::vector<std::string>& settings) {
    std::map<std::string, std::string> overrides;
    for (const std::string& setting : settings) {
        const size_t equals = setting.find('=');
        if (equals == std::string::npos || setting.find('.') > equals) {
            throw Error("--set cannot be '" + setting + "'", "give VARIABLE.ATTRIBUTE=VALUE");
        }
        overrides[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
    return overrides;
}

// What is set for a variable also holds where an input names it in another file.
void handOverridesOn(const Operation& operation, Invocation& invocation) {
    std::map<std::string, std::string>& overrides = invocation.source.overrides;
    for (const auto& [key, value] : std::map(overrides)) {
        const std::string variable = key.substr(0, key.rfind('.'));
        const auto namesItsFile = [&](const auto& entry) {
            return contains(entry.second, variable.substr(0, variable.rfind(':')));
        };
        if (contains(variable, ":") && std::ranges::none_of(invocation.arguments, namesItsFile) &&
            std::ranges::none_of(overrides, namesItsFile))
            throw Error("--set " + key + " is for a file that no option names",
                        "spell the file as that option does");
        for (const Parameter& parameter : operation.parameters) {
            const bool isLabelled = parameter.type == Parameter::Type::Labelled;
            if ((parameter.type != Parameter::Type::Input && !isLabelled) ||
                !invocation.arguments.contains(parameter.name))
                continue;
            for (const std::string& text : split(invocation.arguments[parameter.name], "\n")) {
                const Reference input(text.substr(isLabelled ? text.find('=') + 1 : 0));
                if (input.name == variable) overrides.emplace(input.path + ":" + key, value);
            }
        }
    }
}

Command commandFrom(const CLI::App& app, const Operation& operation) {
    Command command;
    command.invocation.operation = operation.name;
    if (&operation == &jobsOperation())
        checkJobsWords(command.invocation.source.paths = app.get_option("WORDS")->results());
    else if (&operation != &serveOperation())
        command.invocation.source = {app.get_option("SOURCE")->results()};
    if (const CLI::Option* settings = app.get_option_no_throw("--set"))
        command.invocation.source.overrides = overridesFrom(settings->results());

    const std::vector<Parameter> options = allOptionsOf(operation);
    std::map<std::string, std::string> given;
    for (const Parameter& parameter : options) {
        const std::vector<std::string>& values = app.get_option("--" + parameter.name)->results();
        if (std::vector<std::string>& words = command.invocation.source.paths;
            parameter.isLastWord && values.empty() && words.size() == 2) {
            given[parameter.name] = words[1];
            words.pop_back();
        }
        if (values.empty()) continue;
        // An unset shell variable must not turn a regional budget into a global one.
        if (std::ranges::any_of(values, &std::string::empty))
            throw Error("--" + parameter.name + " is empty", "give it a value");
        given[parameter.name] = join(values, "\n");
    }
    const Arguments checked(options, given);
    for (const Parameter& parameter : operation.parameters) {
        if (parameter.name == "output" && mayWrite(operation) && !operation.writesTables &&
            isResultFile(checked.text("output")))
            continue;
        command.invocation.arguments.insert(given.extract(parameter.name));
    }
    for (const Parameter& parameter : runningOptions()) command.running.insert(given.extract(parameter.name));
    checkRunning(command.running);
    handOverridesOn(operation, command.invocation);
    if (given.contains("output")) command.output = given["output"];
    if (given.contains("memory")) command.memoryBytes = static_cast<size_t>(checked.number("memory") * 1e6);
    return command;
}

// Otherwise a mistyped command would open the window, on a file of that name.
void throwIfMistypedCommand(const std::string& word) {
    std::error_code error;
    if (word.find_first_of("./*?[{~") == std::string::npos && !std::filesystem::exists(word, error)) {
        operation(word);
    }
}

Command finished(int status, std::string message) { return {status, std::move(message)}; }

}  // namespace

bool Command::serves() const { return invocation.operation == serveOperation().name; }

bool Command::isOfJobs() const { return invocation.operation == jobsOperation().name; }

bool Command::draws() const {
    if (isOfJobs())
        return invocation.source.paths[0] == "work" && jobOnShelf(invocation.source.paths[1]).draws();
    return invocation.operation.empty() ||
           (!serves() && !running.contains("on") && !operation(invocation.operation).plan);
}

int runCommandLine(int argc, const char* const* argv, const std::function<int(const Command&)>& run) {
    try {
        const Command command = parseCommand(argc, argv);
        setMemoryBudget(command.memoryBytes);
        if (!command.exitStatus) return run(command);
        (*command.exitStatus == 0 ? std::cout : std::cerr) << command.message;
        return *command.exitStatus;
    } catch (const std::bad_alloc&) {
        std::cerr << "fluxscope: there is not enough memory; use a smaller grid, or a larger machine\n";
    } catch (const std::exception& error) {
        std::cerr << "fluxscope: " << error.what() << '\n';
    }
    return exitFailure;
}

LinkListener noteLinkTrouble() {
    return LinkListener([said = std::set<std::string>()](const LinkListener::Notices& notices) mutable {
        for (const auto& [host, sentence] : notices) {
            if (said.insert(sentence).second) std::cerr << "note: " + sentence + "\n";
        }
    });
}

Command parseCommand(int argc, const char* const* argv) {
    CLI::App app(
        "Fluxscope shows and sums the fields of the carbon cycle.\n" + windowOperation().summary + ".",
        "fluxscope");
    app.set_version_flag("--version", "fluxscope " + programVersion(), "Print the version and exit");
    app.add_flag("--reference", "Print the reference of all commands, as Markdown, and exit");
    app.require_subcommand(0, 1);
    addOptions(app, windowOperation());
    for (const Operation& each : operations()) {
        CLI::App* own = &app;
        for (const std::string& word : split(each.name)) {
            if (own != &app) own->require_subcommand(1);
            own = own->add_subcommand(word, each.summary)->subcommand_fallthrough(false);
        }
        addOptions(*own, each);
    }

    const std::map<std::string, const Operation*> others = {{serveOperation().name, &serveOperation()},
                                                            {jobsOperation().name, &jobsOperation()}};
    for (const auto& [name, each] : others)
        addOptions(*app.add_subcommand(name, each->summary)->subcommand_fallthrough(false), *each);

    try {
        if (argc > 1 && argv[1][0] != '-' && !app.get_subcommand_no_throw(argv[1]))
            throwIfMistypedCommand(argv[1]);
        app.parse(argc, argv);
        if (app.count("--reference") > 0) return finished(0, referencePage());
        if (app.get_subcommands().empty()) return commandFrom(app, windowOperation());
        const CLI::App& chosen = *app.get_subcommands()[0];
        if (chosen.get_name() != argv[1] || !app.parse_order().empty()) {
            throw Error(chosen.get_name() + " must come first", "give its sources and options after it");
        }
        for (const CLI::App* second : chosen.get_subcommands())
            return commandFrom(*second, operation(chosen.get_name() + " " + second->get_name()));
        return commandFrom(chosen,
                           others.contains(argv[1]) ? *others.at(argv[1]) : operation(chosen.get_name()));
    } catch (const CLI::CallForHelp&) {
        return finished(0, app.help());
    } catch (const CLI::CallForVersion& version) {
        return finished(0, std::string(version.what()) + "\n");
    } catch (const CLI::ParseError& error) {
        return finished(exitUsage, "fluxscope: " + std::string(error.what()) + "; see --help\n");
    } catch (const Error& error) {
        return finished(exitUsage, "fluxscope: " + std::string(error.what()) + "\n");
    }
}

}  // namespace fluxscope
