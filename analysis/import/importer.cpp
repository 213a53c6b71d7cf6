#include "analysis/import/importer.h"

#include <openssl/evp.h>

#include <format>
#include <fstream>
#include <future>
#include <nlohmann/json.hpp>
#include <regex>

#include "analysis/import/records.h"
#include "analysis/import/superseding.h"
#include "analysis/library/differences.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/remote/fetch.h"
#include "data/source/paths.h"
#include "data/table/cells.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;
using Mappings = std::map<std::string, ImportOptions>;

// Those that hold for all files with the same headings. The others are of one site.
bool isOfLayout(const std::string& option) {
    return isOneOf(option, {"column", "stamp", "day-order", "good-flags", "missing"});
}

Mappings mappingsOf(const std::string& library) try {
    return nlohmann::json::parse(textIn(library + "/mappings.json").value_or("{}"));
} catch (const nlohmann::json::exception& error) {
    throw Error(library + "/mappings.json is damaged: " + error.what(), "mend it or remove it");
}

std::string signatureOf(const Sheet& sheet) { return join(sheet.headings, "|"); }

void remember(const Preview& preview, const std::string& library) {
    ImportOptions own = preview.options;
    std::erase_if(own, [](const auto& entry) { return !isOfLayout(entry.first); });
    Mappings all = mappingsOf(library);
    if (std::exchange(all[signatureOf(preview.sheet)], own) == own) return;
    std::erase_if(all, [](const auto& entry) { return entry.second.empty(); });
    writeTextAtomically(
        library + "/mappings.json",
        nlohmann::json(all).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

// What is given comes first, also column by column.
void addOptions(ImportOptions& given, const ImportOptions& earlier) {
    if (given.contains("column") && earlier.contains("column")) {
        std::map<std::string, std::string> meanings = meaningsIn(given);
        meanings.merge(meaningsIn(earlier));
        given["column"] = linesOfMeanings(meanings);
    }
    given.insert(earlier.begin(), earlier.end());
}

std::string sha256Of(const std::string& path) {
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit_ex(state.get(), EVP_sha256(), nullptr);
    std::ifstream in(path, std::ios::binary);
    if (!in || !fs::is_regular_file(path))
        throw Error("it cannot be read", "check its name and its permissions");
    for (std::vector<char> block(1 << 20); in.read(block.data(), std::ssize(block)).gcount() > 0;
         Progress{currentErrand.stop}.throwIfCancelled())
        EVP_DigestUpdate(state.get(), block.data(), in.gcount());
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(state.get(), digest.data(), nullptr);
    std::string text;
    for (const unsigned char byte : digest) text += std::format("{:02x}", byte);
    return text;
}

void download(const Address& address, const std::string& path) {
    Descriptor file(path, O_WRONLY | O_CREAT);
    std::string version;
    for (uint64_t offset = 0, size = 1; offset < size;) {
        const Fetched part = fetch(address, ByteRange{offset, 64 << 20});
        if (part.outcome == Fetched::Absent) throw Error("it is not there", "check its address");
        if (std::exchange(version, part.version) != part.version && offset > 0)
            throw Error("it changed while it was fetched", "try again");
        file.append(part.bytes);
        offset += part.bytes.size();
        size = part.isWhole || part.bytes.empty() ? 0 : part.size;
    }
    file.close();
}

// The networks end a name with its version, and a browser with (1).
const std::regex networkName("^(AMF|FLX)_.*");
std::string keyOf(const fs::path& file) {
    const std::string stem = std::regex_replace(file.stem().string(), std::regex(R"( ?\(\d+\)$)"), "");
    return std::regex_match(stem, networkName)
               ? std::regex_replace(stem, std::regex(R"(_(\d\d?|beta)-\d\d?$)"), "")
               : stem;
}

// Of the same file, or else of an earlier one in its place; null if there is none.
const Version* earlierImportOf(const Origin& origin, const Library& library, int version) {
    const Version* found = nullptr;
    for (const Version* each : library.lineageOf(version)) {
        if (each->imported &&
            (each->imported->sha256 == origin.sha256 || each->imported->path == origin.path ||
             (each->imported->key == origin.key && std::regex_match(origin.key, networkName))))
            found = each;
    }
    return found;
}

// Where a column names each row's variable.
std::vector<Heading> headingsOfRows(const Batch& batch, const Database& database,
                                    const LibraryWriter& library) {
    const Vocabulary vocabulary(library.folder());
    std::vector<Heading> headings;
    for (const std::string& name :
         database.texts("SELECT DISTINCT variable FROM " +
                        storedTable("days", {&batch, 1}, library.staging()) + " ORDER BY 1")) {
        const Term* term = vocabulary.find(plainName(name), "");
        headings.push_back(
            {name, name, term && std::ranges::count(roles, term->means) == 0 ? term->means : ""});
    }
    return headings;
}

// A file that has only been saved anew must not undo the corrections of its rows.
bool isResaved(const Batch& batch, const Version& earlier, int head, const Database& database,
               const LibraryWriter& library) {
    const auto isCorrected = [&](const Batch& each) {
        return each.origin.sha256 == earlier.imported->sha256 && !each.correctedIn.empty();
    };
    return std::ranges::any_of(library.batchesOf(head), isCorrected) &&
           database.number("SELECT count(*) FROM (" +
                           differencesOf(storedTable("measurements", {&earlier.added.back(), 1},
                                                     library.folder() + "/data"),
                                         storedTable("measurements", {&batch, 1}, library.staging())) +
                           ")") == 0;
}

Imported importLocal(const std::string& file, Origin origin, const std::string& folder,
                     const std::string& command, const Progress& progress) {
    ImportOptions& options = origin.options;
    const std::string branch = options.contains("branch") ? options["branch"] : mainBranch;
    const bool replaces = options.contains("replace") || std::regex_match(origin.key, networkName);
    for (const char* name : {"branch", "replace"}) options.erase(name);
    const auto stamp = [&] { return std::pair(fs::file_size(file), fs::last_write_time(file)); };
    // DuckDB takes as long to load as 100 MB do to be summed.
    [[maybe_unused]] const std::future<void> loading = std::async([] { Database(); });
    origin.sha256 = sha256Of(file);
    const auto before = stamp();
    if (!isLibrary(folder)) Preview(file, folder, options);  // so that a wrong file leaves no library behind
    LibraryWriter library(folder);
    const int head = library.headOf(branch);
    options["vocabulary"] = Vocabulary(folder).digest();
    const Version* earlier = earlierImportOf(origin, library, head);
    if (earlier) {
        addOptions(options, earlier->imported->options);
        if (earlier->imported->sha256 == origin.sha256 && earlier->imported->options == options)
            return {"unchanged", head};
    }
    progress.advanceTo(0.1);

    const Preview preview(file, folder, options);
    options = preview.options;
    const Database database(library.staging());
    defineMacros(database);
    defineViews(database, library, head, "sites");
    const Decoded decoded = preview.layout.hasTimes()
                                ? decodeRecords(preview.sheet, preview.layout, options, origin.key, database)
                                : decodeSites(preview.sheet, preview.layout, database);
    if (stamp() != before) throw Error("it changed while it was read", "import it again");
    progress.advanceTo(0.4);

    origin.firstStamp = decoded.firstStamp, origin.lastStamp = decoded.lastStamp;
    Batch batch = {.origin = origin, .headings = decoded.headings, .hasPlaces = decoded.hasPlaces};
    stage(batch, decoded.tables, database, library);
    progress.advanceTo(0.9);
    if (preview.layout.network == "long") batch.headings = headingsOfRows(batch, database, library);
    if (earlier && isResaved(batch, *earlier, head, database, library))
        return {"unchanged", head, decoded.rowCount};
    Replacement replacement =
        supersede(batch, {replaces, decoded.isNamedByFile}, library.batchesOf(head), database, library);
    Imported imported = {"unchanged",         head,
                         decoded.rowCount,    replacement.added,
                         replacement.removed, replacement.changed,
                         preview.sheet.notes};
    remember(preview, library.folder());
    if (!replacement.changesAnything) return imported;
    for (const auto& notes : {decoded.notes, replacement.notes})
        imported.notes.insert(imported.notes.end(), notes.begin(), notes.end());
    imported.outcome = replacement.dropped.empty() ? "added" : "revised";
    replacement.remainders.push_back(batch);
    imported.version = library.commit(
        {.parent = head,
         .branch = branch,
         .command = command,
         .summary = std::format("Imported {}: {} added, {} removed, {} changed",
                                fs::path(origin.path).filename().string(), numberText(imported.added),
                                numberText(imported.removed), numberText(imported.changed)),
         .imported = origin,
         .added = replacement.remainders,
         .dropped = replacement.dropped});
    return imported;
}

}  // namespace

Preview::Preview(const std::string& path, const std::string& library, ImportOptions given)
    : options(std::move(given)) {
    const Vocabulary vocabulary(library);
    const Mappings mappings = mappingsOf(library);
    std::vector<std::string> named;
    for (const auto& [heading, meaning] : meaningsIn(options))
        named.push_back(plainName(nameAndUnits(heading).first));
    for (const auto& [signature, earlier] : mappings) {
        for (const auto& [heading, meaning] : meaningsIn(earlier))
            named.push_back(plainName(nameAndUnits(heading).first));
    }
    sheet = readSheet(path, vocabulary, named);
    if (const auto found = mappings.find(signatureOf(sheet)); found != mappings.end())
        addOptions(options, found->second);
    layout = layoutOf(sheet, vocabulary, options);
}

Table Preview::table() const {
    Table table = {{"heading", "role", "variable", "units", "quantity", "position", "example"}};
    for (size_t n = 0; const SheetColumn& column : layout.columns) {
        std::vector<std::string> flagged;
        flagged.reserve(column.flagOf.size());
        for (const size_t other : column.flagOf) flagged.push_back(layout.columns[other].name);
        const auto example = std::ranges::find_if(
            sheet.sample, [&](const auto& row) { return !isMissing(row[n]) && row[n] != "-9999"; });
        const bool isVariable = column.isVariable();
        table.rows.push_back({column.heading, column.role.empty() ? "value" : column.role,
                              isVariable ? column.name : join(flagged), isVariable ? column.units : "",
                              isVariable ? column.quantity : "", column.position,
                              example == sheet.sample.end() ? "" : (*example)[n]});
        ++n;
    }
    return table;
}

Imported importFile(const std::string& path, const std::string& library, const ImportOptions& options,
                    const std::string& command, const Progress& progress) try {
    const ErrandScope errand(progress.stop);
    if (!isAddress(path))
        return importLocal(path, {keyOf(path), absolutePath(path), "", options}, library, command, progress);
    const TemporaryFolder folder;
    const fs::path name = fs::path(Address(path).name()).filename();
    const std::string copy = folder / ("copy" + name.extension().string());
    download(Address(path), copy);
    return importLocal(copy, {keyOf(name), withoutSecrets(path), "", options}, library, command, progress);
} catch (const Error& error) {
    throw error.after(withoutSecrets(path) + ": ");
} catch (const fs::filesystem_error& error) {
    throw Error(
        withoutSecrets(path) + ": " + error.path1().string() + " cannot be used: " + error.code().message(),
        "check the free space and the permissions");
}

}  // namespace fluxscope
