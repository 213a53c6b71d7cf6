#include "analysis/library/export.h"

#include <format>
#include <fstream>

#include "data/core/atomic_file.h"
#include "data/core/text.h"

namespace fluxscope {

Parameter tableOutputParameter() {
    return {.name = "output",
            .type = Parameter::Type::File,
            .help =
                "Write all rows to a .csv, .parquet, .xlsx or .json file, which records the command. "
                "Default: standard output"};
}

void checkTableOutput(const Arguments& arguments) {
    const std::filesystem::path file = arguments.text("output");
    if (!file.empty())
        lowerCase(file.extension().string()) == ".parquet" ? checkFolderOf(file) : checkResultFile(file);
}

Result exported(const Database& database, const std::string& query, const Arguments& arguments,
                const std::function<void(const std::string&)>& prepare) {
    const std::string path = arguments.text("output"),
                      kind = lowerCase(std::filesystem::path(path).extension().string());
    const auto writeParquet = [&](const std::string& temporary) {
        if (prepare) prepare(std::filesystem::weakly_canonical(std::filesystem::absolute(temporary)));
        database.run(
            std::format("COPY ({}) TO {} (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false, KV_METADATA "
                        "{{command: {}}})",
                        query, sqlText(std::filesystem::absolute(temporary)), sqlText(arguments.command())));
    };
    const auto writeText = [&](const std::string& temporary) {
        std::ofstream out(temporary, std::ios::binary);
        Table heading = {database.columnsOf(query)};
        heading.columns.emplace_back("command");
        writeCsv(heading, out);
        database.stream(query, [&, command = arguments.command()](const Rows& rows) mutable {
            for (size_t row = 0; row < rows.size(); ++row) {
                std::vector<Cell> cells = rows.cells(row);
                cells.emplace_back(std::exchange(command, ""));
                writeCsvRow(cells, out);
            }
        });
        out.close();
        if (!out) throw Error(path + " cannot be written", "check its folder and the free space");
    };
    if (kind != ".parquet" && prepare) prepare("");
    if (kind == ".parquet")
        writeAtomically(path, writeParquet);
    else if (kind == ".csv")
        writeAtomically(path, writeText);
    else
        saveResult({database.table(query)}, {.recordedAs = arguments.command()}, path);
    return {.notes = {"Wrote " + path + "."}};
}

}  // namespace fluxscope
