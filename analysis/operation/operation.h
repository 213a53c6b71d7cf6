// An operation is declared once. The declaration gives its subcommand, its form in the window, its entry
// in a workspace and its reference page.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/operation/table.h"
#include "data/core/progress.h"
#include "data/core/version.h"
#include "data/source/source.h"

namespace fluxscope {

struct Parameter {
    enum class Type { Flag, Integer, Number, Text, Choice, Variable, Time, Place, Region, File, Size };

    std::string name;  // the option, without its dashes
    Type type = Type::Text;
    std::string help;
    std::string fallback;  // the default, as it would be typed; empty for none
    bool required = false;
    std::string unit;
    std::optional<double> least;
    std::optional<double> most;
    std::vector<std::string> choices;
};

// One use of an operation, as plain data: what a command line, a form or a workspace holds.
struct Invocation {
    std::string operation;
    SourceSpec source;
    std::map<std::string, std::string> arguments;  // parameter name to value as typed; a set flag is "true"
    bool operator==(const Invocation&) const = default;
};

// LON,LAT[,DEPTH]
struct Place {
    LonLat at;
    std::optional<double> depthM;
};

// An invocation's values, checked against the declaration and with the defaults filled in.
class Arguments {
public:
    // Throws if a value is unknown, missing or malformed.
    Arguments(std::span<const Parameter> parameters, std::map<std::string, std::string> values);

    // Those of an invocation, which also know its command line.
    static Arguments of(const Invocation& invocation);
    const std::string& command() const { return command_; }

    bool has(const std::string& name) const;
    std::string text(const std::string& name) const;  // empty if absent
    double number(const std::string& name) const;
    Place place(const std::string& name) const;
    std::optional<GeoBox> region(const std::string& name) const;
    std::pair<int, int> size(const std::string& name) const;

private:
    std::map<std::string, std::string> values_;
    std::string command_;
};

struct Result {
    Table table;
    std::string text;                // for a result that is not a table
    std::vector<std::string> notes;  // for standard error, or beside the result in the window
};

// The work of one invocation, split into parts that can run in any order and in any process. What a part
// returns is plain data, so that every executor can carry it to the merge.
struct Plan {
    int partCount = 1;
    std::function<nlohmann::json(int part, const Progress&)> runPart;
    std::function<Result(std::span<const nlohmann::json> parts)> merge;
    double bytesToRead = 0;  // roughly, once decoded; see bytesToRead()
};

struct Operation {
    std::string name;
    std::string summary;
    std::vector<Parameter> parameters;
    // Null for an operation that draws: the second executable runs it.
    std::function<Plan(const SourcePtr&, const Arguments&)> plan;
};

// A file of analysis/operations/ defines one of these at namespace scope, and that is all it takes.
struct Registration {
    explicit Registration(Operation operation);
};

// Sorted by name.
std::span<const Operation> operations();
const Operation& operation(std::string_view name);

// Runs it where its source lies: on this machine, or on an SSH host. `source` is the invocation's, already
// open.
Result runOperation(const Invocation& invocation, const SourcePtr& source, const Progress& progress = {});

// The two halves of a run on this machine.
Plan planOf(const Invocation& invocation, const SourcePtr& source);
Result runPlan(const Plan& plan, const Source& source, const Progress& progress);

// The shell command that does the same, quoted so that every value stays text.
std::string commandLine(const Invocation& invocation);

// Throws unless saveResult could write there. Ask before long work.
void checkResultFile(const std::filesystem::path& file);

// Writes in the format that the extension names, through a temporary name, and records the command.
void saveResult(const Result& result, const Invocation& invocation, const std::filesystem::path& file);

}  // namespace fluxscope
