// A library's history: its versions, what differs between them, and their names.
#include <format>

#include "analysis/library/differences.h"
#include "analysis/library/inquiry.h"
#include "analysis/operation/parameters.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

using Work = Result (*)(const std::string& folder, const Arguments&);

Operation onLibrary(std::string name, std::string summary, std::vector<Parameter> parameters, Work work,
                    bool changes = false) {
    const auto plan = [work](const SourcePtr& source, const Arguments& arguments) {
        return Plan{.whole = [=](const Progress&) { return work(source->spec.paths[0], arguments); }};
    };
    return {std::move(name), std::move(summary), std::move(parameters), plan, Operation::Reads::Library,
            changes};
}

Result listVersions(const std::string& folder, const Arguments& /*arguments*/) {
    const Library library(folder);
    std::map<int, std::vector<std::string>> names;
    for (const auto& [name, number] : library.names()) names[number].push_back(name);
    Table table = {
        {"version", "parent", "names", "created", "user", "summary", "source", "sha256", "made_by"}};
    for (const Version& each : library.versions()) {
        const Origin origin = each.imported.value_or(Origin());
        table.rows.push_back({1.0 * each.number, 1.0 * each.parent, join(names[each.number]), each.created,
                              each.user, each.summary, origin.path, origin.sha256, each.command});
    }
    std::ranges::reverse(table.rows);
    return {table};
}

Result listFiles(const std::string& folder, const Arguments& arguments) {
    const Library library(folder);
    Table table = {{"table", "file"}};
    for (const Batch& batch : library.batchesOf(library.numberOf(arguments.text("version")))) {
        for (const auto& [name, files] : batch.files) {
            for (const std::string& file : files)
                table.rows.push_back({name, library.folderOf(batch).append("/").append(file)});
        }
    }
    return {table};
}

// Only the batches that one has and the other lacks are read.
Result compareVersions(const std::string& folder, const Arguments& arguments) {
    const Library library(folder);
    const int to = library.numberOf(arguments.text("to"));
    const int from = arguments.has("from") ? library.numberOf(arguments.text("from"))
                     : to > 0              ? library.versions()[to - 1].parent
                                           : 0;
    const auto only = [&](const std::string& table, int own, int other) {
        std::vector<Batch> batches = library.batchesOf(own);
        for (const Batch& shared : library.batchesOf(other))
            std::erase_if(batches, [&](const Batch& batch) { return batch.id == shared.id; });
        return storedTable(table, batches, library.folder() + "/data");
    };
    const std::string rows = differencesOf(only("measurements", from, to), only("measurements", to, from));
    const std::string sites = differencesOfSites(only("sites", from, to), only("sites", to, from));
    constexpr const char* counts =
        "count_if(change = 'added') AS added, count_if(change = 'removed') AS removed, count_if(change = "
        "'changed') AS changed";
    const std::string by = arguments.text("by");
    return {.table = Database().table(
                by == "row" ? rows + " ORDER BY ALL"
                : by == "site"
                    ? sites + " ORDER BY ALL"
                    : std::format("SELECT platform, variable, {0}, min(time) AS first, max(time) AS last, "
                                  "max(abs(after - before)) AS largest_change FROM ({1}) GROUP BY ALL "
                                  "UNION ALL BY NAME SELECT platform, 'site data' AS variable, {0} FROM "
                                  "({2}) GROUP BY ALL ORDER BY ALL",
                                  counts, rows, sites)),
            .notes = {std::format("From version {} to version {}.", from, to)}};
}

Result tag(const std::string& folder, const Arguments& arguments) {
    const LibraryWriter library(Library(folder).folder());
    const int version = library.numberOf(arguments.text("version"));
    library.tag(arguments.text("name"), version);
    return {.notes = {std::format("'{}' is now version {}.", arguments.text("name"), version)}};
}

Result branch(const std::string& folder, const Arguments& arguments) {
    LibraryWriter library(Library(folder).folder());
    const int version = library.branch(arguments.text("name"), library.numberOf(arguments.text("version")),
                                       arguments.command());
    return {.notes = {std::format(
                "The branch '{}' begins with version {}. Imports and corrections go there with --branch.",
                arguments.text("name"), version)}};
}

Result revert(const std::string& folder, const Arguments& arguments) {
    LibraryWriter library(Library(folder).folder());
    const std::string name = arguments.has("branch") ? arguments.text("branch") : mainBranch;
    const int from = library.numberOf(arguments.text("version")), head = library.headOf(name);
    const int version =
        library.commit({.parent = from,
                        .branch = name,
                        .command = arguments.command(),
                        .summary = std::format("Went from version {} to version {}", head, from)});
    return {.notes = {std::format("'{}' is now version {}, which holds what version {} does.", name, version,
                                  from)}};
}

const Parameter nameParameter = {.name = "name",
                                 .help = "The name, which may also follow the library",
                                 .required = true,
                                 .isLastWord = true};

const std::array registrations = {
    Registration(onLibrary("versions",
                           "Lists a library's versions, with their sources and how they were made", {},
                           listVersions)),
    Registration(onLibrary("files",
                           "Lists the Parquet files of one version of a library, for pandas or Spark",
                           {versionParameter()}, listFiles)),
    Registration(
        onLibrary("changes", "What differs between two versions of a library",
                  {{.name = "from", .help = "The earlier version. Default: the parent of the other"},
                   {.name = "to", .help = "The later version. Default: latest"},
                   choiceParameter("by", "Counts for each variable, each measurement, or the site data",
                                   {"variable", "row", "site"})},
                  compareVersions)),
    Registration(onLibrary("tag", "Names a version of a library, or moves that name",
                           {nameParameter, versionParameter()}, tag, true)),
    Registration(onLibrary("branch", "Starts a line of versions of one's own, which copies no data",
                           {nameParameter, versionParameter()}, branch, true)),
    Registration(onLibrary(
        "restore", "Makes a new version that holds what an earlier one, or another branch, does",
        {required(withHelp(versionParameter(), "That version")), branchParameter()}, revert, true))};

}  // namespace
}  // namespace fluxscope
