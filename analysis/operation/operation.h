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
#include "data/region/region.h"
#include "data/source/source.h"

namespace fluxscope {

struct Parameter {
    enum class Type {
        Flag,
        Integer,
        Number,
        Text,
        Choice,
        Variable,
        Time,
        Place,
        Line,
        Region,
        Input,     // a variable, FILE:VARIABLE, a table by time, or a number
        Labelled,  // LABEL=FILE:VARIABLE
        Formula,
        Table,  // a file to read
        File,   // one to write
        Size
    };

    std::string name;  // the option, without its dashes
    Type type = Type::Text;
    std::string help;
    std::string fallback;  // the default, as it would be typed; empty for none
    bool required = false;
    std::string unit;
    std::optional<double> least;
    std::optional<double> most;
    std::vector<std::string> choices;  // for a file to write, its endings, with the usual one first
    bool repeats = false;     // it may be given several times; its values are then kept one to a line
    bool isLastWord = false;  // on a command line, it may follow the source without its name
    std::string alias;        // another name for it there, which is the usual one
};

// One use of an operation, as plain data: what a command line, a form or a workspace holds.
struct Invocation {
    std::string operation;
    SourceSpec source;
    std::map<std::string, std::string> arguments;  // parameter name to value as typed; a set flag is "true"
    std::string job;                               // names the job that it runs in parts of, if any
    std::string recordedAs;                        // the command line for its outputs, if not its own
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
    const std::string& job() const { return job_; }

    const std::map<std::string, std::string>& all() const { return values_; }
    // With more values, which are not checked.
    Arguments with(const std::map<std::string, std::string>& more) const;

    bool has(const std::string& name) const;
    std::string text(const std::string& name) const;  // empty if absent
    double number(const std::string& name) const;
    Place place(const std::string& name) const;
    std::optional<double> numberIfGiven(const std::string& name) const;
    std::vector<std::string> list(const std::string& name) const;
    Path line(const std::string& name) const;
    // These read the files that --region names. Without it there are no regions.
    std::vector<Region> regions() const;
    std::optional<Region> region() const;  // all of them as one
    std::pair<int, int> size(const std::string& name) const;

private:
    std::map<std::string, std::string> values_;
    std::string command_;
    std::string job_;
    std::map<std::string, std::string> overrides_;
};

struct Result {
    Table table;
    std::string text;                // for a result that is not a table
    std::vector<std::string> notes;  // for standard error, or beside the result in the window
    Plot plot;
    std::vector<FieldPtr> maps;              // lazy or in memory
    std::vector<Path> outlines;              // of regions and lines, as they were used
    Calendar calendar = Calendar::Standard;  // of its source
};

struct Spread;

// The work of one invocation, split into parts that can run in any order and in any process. What a part
// returns is plain data, so that every executor can carry it to the merge.
struct Plan {
    int partCount = 1;
    std::function<nlohmann::json(int part, const Progress&)> runPart;
    std::function<Result(std::span<const nlohmann::json> parts)> merge;
    double bytesToRead = 0;  // roughly, once decoded; see bytesToRead()
    std::function<Result(const Progress&)>
        whole;                       // instead of parts, for work that shares one process's memory or file
    std::function<Spread()> spread;  // how other processes can share `whole`, if they can
    bool partsAreLong = false;       // each is worth a process of its own
    std::vector<std::string> notes;  // to add to the result's
};

struct Operation {
    std::string name;
    std::string summary;
    std::vector<Parameter> parameters;
    // Null for an operation that draws: the second executable runs it.
    std::function<Plan(const SourcePtr&, const Arguments&)> plan;

    // What its source is. Files are left for it to open.
    enum class Reads { Fields, Library, Files };
    Reads reads = Reads::Fields;
    bool changesLibrary = false;  // then it runs only when it is asked to
    bool writesTables = false;    // of any length, by itself, to its "output"
};

// Whether it writes a file and does nothing else, and whether it may write one in place of its table.
bool onlyWrites(const Operation& operation);
bool mayWrite(const Operation& operation);
// Of the names of the files that it writes by itself, if they have any in particular.
std::vector<std::string> endingsOfOutput(const Operation& operation);
// Opening a workspace, or editing a form, must not write anything by itself.
bool runsOnlyWhenAsked(const Operation& operation);

// A file of analysis/operations/ defines one of these at namespace scope, and that is all it takes.
struct Registration {
    explicit Registration(Operation operation);
};

// Sorted by name.
std::span<const Operation> operations();
const Operation& operation(std::string_view name);

// Opens what the operation reads.
SourcePtr openSourceOf(const Invocation& invocation, const Progress& progress = {});

// Runs it where its source lies: on this machine, or on an SSH host. `source` is the invocation's, already
// open. Maps do not come back from a host, so an operation whose maps are wanted streams its fields from
// there.
Result runOperation(const Invocation& invocation, const SourcePtr& source, const Progress& progress = {},
                    bool wantsMaps = false);

// The two halves of a run on this machine.
Plan planOf(const Invocation& invocation, const SourcePtr& source);
Result runPlan(const Plan& plan, const Source& source, const Progress& progress);

// The shell command that does the same, quoted so that every value stays text.
std::string commandLine(const Invocation& invocation);

// Whether the name is that of a table or a text.
bool isResultFile(const std::filesystem::path& file);

// Throws unless saveResult could write there. Ask before long work.
void checkResultFile(const std::filesystem::path& file);

// Writes in the format that the extension names, through a temporary name, and records the command.
void saveResult(const Result& result, const Invocation& invocation, const std::filesystem::path& file);

}  // namespace fluxscope
