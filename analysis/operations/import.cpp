// Files of observations, into a library.
#include <format>
#include <iostream>
#include <thread>

#include "analysis/import/importer.h"
#include "analysis/library/inquiry.h"
#include "analysis/operation/parameters.h"
#include "data/core/text.h"
#include "data/remote/address.h"
#include "data/source/paths.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;
using Type = Parameter::Type;

ImportOptions optionsIn(const Arguments& arguments) {
    ImportOptions options = arguments.all();
    std::erase_if(options, [](const auto& entry) {
        return entry.second.empty() || isOneOf(entry.first, {"into", "watch", "preview"});
    });
    return options;
}

// Site data go first, since the others may need their offsets from UTC.
std::vector<std::string> filesIn(std::span<const std::string> paths) {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        std::error_code error;
        if (!fs::is_directory(path, error)) {
            std::ranges::copy(
                isAddress(path) || fs::exists(path, error) ? std::vector{path} : expandPaths({&path, 1}),
                std::back_inserter(files));
            continue;
        }
        const auto first = std::ssize(files);
        for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
            const std::string name = entry.path().filename();
            if (entry.is_regular_file(error) && name.find_first_of(".~") != 0 &&
                (isSheet(name) || lowerCase(name).ends_with(".nc")))
                files.push_back(entry.path());
        }
        std::sort(files.begin() + first, files.end());
    }
    std::ranges::stable_partition(
        files, [](const std::string& file) { return contains(fs::path(file).filename().string(), "_BIF"); });
    return files;
}

// A file that fails does not hold up the others.
Result importAll(const std::vector<std::string>& files, const Arguments& arguments,
                 const Progress& progress) {
    if (files.empty())
        throw Error("there is no table there to import", "name .csv, .tsv, .txt, .xlsx or .nc files");
    Result result = {{{"file", "outcome", "version", "rows", "added", "removed", "changed"}}};
    std::vector<std::string> faults;
    for (double done = 0; const std::string& file : files) {
        try {
            const Imported made = importFile(
                file, arguments.text("into"), optionsIn(arguments), arguments.command(),
                {progress.stop, [&](double share) { progress.advanceTo((done + share) / files.size()); }});
            result.table.rows.push_back({withoutSecrets(file), made.outcome, 1.0 * made.version, made.rows,
                                         made.added, made.removed, made.changed});
            for (const std::string& note : made.notes)
                result.notes.push_back(
                    std::format("{}: {}", fs::path(withoutSecrets(file)).filename().string(), note));
        } catch (const Error& error) {
            if (files.size() == 1) throw;
            faults.emplace_back(error.what());
        }
        ++done;
    }
    if (!faults.empty())
        throw Error(std::format("{} of {} files could not be imported:\n  {}", faults.size(), files.size(),
                                join(faults, "\n  ")));
    return result;
}

// A file is taken once it has stayed the same between two looks.
[[noreturn]] void watch(const std::vector<std::string>& folders, const Arguments& arguments,
                        const Progress& progress) {
    if (!std::ranges::all_of(folders, [](const std::string& each) { return fs::is_directory(each); }))
        throw Error("--watch is for folders", "name one");
    using Stamp = std::pair<uintmax_t, fs::file_time_type>;
    for (std::map<std::string, Stamp> seen, tried;;) {
        for (const std::string& file : filesIn(folders)) {
            std::error_code error;
            const Stamp stamp = {fs::file_size(file, error), fs::last_write_time(file, error)};
            if (error || std::exchange(seen[file], stamp) != stamp ||
                std::exchange(tried[file], stamp) == stamp)
                continue;
            try {
                const Result result = importAll({file}, arguments, {progress.stop});
                for (const std::string& note : result.notes) std::cerr << "note: " + note + "\n";
                writeCsvRow(result.table.rows[0], std::cout), std::cout.flush();
            } catch (const Error& fault) {
                std::cerr << std::format("fluxscope: {}\n", fault.what());
            }
        }
        for (int tick = 0; tick < 20; ++tick)
            progress.throwIfCancelled(), std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

Plan planImport(const SourcePtr& source, const Arguments& arguments) {
    return {.whole = [paths = source->spec.paths, arguments](const Progress& progress) {
        if (arguments.has("watch")) watch(paths, arguments, progress);
        const std::vector<std::string> files = filesIn(paths);
        if (!arguments.has("preview")) return importAll(files, arguments, progress);
        if (files.size() != 1) throw Error("--preview is for one file", "name one");
        return Result{Preview(files[0], arguments.text("into"), optionsIn(arguments)).table()};
    }};
}

const Registration registration({
    .name = "import",
    .summary = "Adds tables of observations or of site data to a library, each as a new version",
    .parameters =
        {{.name = "into",
          .type = Type::Table,
          .help = "The library: a folder, which is made if need be",
          .required = true},
         numberParameter("utc-offset",
                         "What the file's times are ahead of UTC, such as -5 or 5.5. Default: what the file "
                         "or the site data say",
                         "h", "", -12, 14),
         {.name = "platform", .help = "The site, cruise or vessel. Default: from the file, or else its name"},
         {.name = "at", .type = Type::Place, .help = "The place of a station whose file gives none"},
         {.name = "column",
          .help = "What a column is, as HEADING=ROLE or HEADING=NAME [UNITS]",
          .repeats = true},
         {.name = "stamp",
          .type = Type::Choice,
          .help = "What a record's one time is, of its interval. Default: by the format, or else an instant",
          .choices = {"instant", "start", "middle", "end"}},
         {.name = "day-order",
          .type = Type::Choice,
          .help = "For dates such as 01/02/2010, where no day is past the twelfth",
          .choices = {"day-first", "month-first"}},
         {.name = "good-flags", .help = "The values of its quality flags that mean good, such as 1,2"},
         {.name = "missing",
          .help = "A word or a number that stands for a missing value, besides the usual ones",
          .repeats = true},
         {.name = "replace",
          .type = Type::Flag,
          .help = "Drop all of an earlier file of this name, also what this one does not cover"},
         branchParameter(),
         {.name = "preview",
          .type = Type::Flag,
          .help = "Show how each column would be read, and import nothing"},
         {.name = "watch",
          .type = Type::Flag,
          .help = "Go on taking the files that appear or change in a folder"}},
    .plan = planImport,
    .reads = Operation::Reads::Files,
    .changesLibrary = true,
});

}  // namespace
}  // namespace fluxscope
