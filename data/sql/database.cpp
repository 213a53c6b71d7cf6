#include "data/sql/database.h"

#include <arrow-adbc/adbc.h>
#include <oneapi/tbb/global_control.h>

#include <cmath>
#include <format>

#include "data/core/at_exit.h"
#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/core/memory.h"
#include "data/core/progress.h"
#include "data/core/text.h"
#include "data/device/errand.h"

namespace fluxscope {
namespace {

// Without its kind, and without the query that it quotes.
[[noreturn]] void throwFault(const std::string& message) {
    if (currentErrand.stop.stop_requested()) throw Cancelled();
    const size_t kind = message.find("Error: ");
    const std::string words = message.substr(kind < 30 ? kind + 7 : 0);
    std::string cause = join(split(words.substr(0, words.find("\nLINE ")), "\n"), " ");
    // A signed address has its secret in its query.
    for (size_t at = 0; (at = cause.find(".parquet?", at)) != std::string::npos;)
        at += 8, cause.erase(at, cause.find_first_of("'\" ", at) - at);
    throw Error(cause.substr(0, std::min<size_t>(cause.find_last_not_of(". ") + 1, 1000)));
}

template <class... Parameters, class... Values>
void call(AdbcStatusCode (*function)(Parameters...), Values... values) {
    AdbcError error = ADBC_ERROR_INIT;
    const bool hasFailed = function(values..., &error) != ADBC_STATUS_OK;
    const std::string message = error.message ? error.message : "DuckDB has failed";
    if (error.release) error.release(&error);
    if (hasFailed) throwFault(message);
}

// On a connection of its own.
void execute(AdbcDatabase& database, const std::string& sql,
             const std::function<void(const ArrowArray&)>& take) {
    Progress{currentErrand.stop}.throwIfCancelled();
    AdbcConnection connection{};
    call(AdbcConnectionNew, &connection);
    const AtExit closing([&] { AdbcConnectionRelease(&connection, nullptr); });
    call(AdbcConnectionInit, &connection, &database);
    AdbcStatement statement{};
    call(AdbcStatementNew, &connection, &statement);
    const AtExit releasing([&] { AdbcStatementRelease(&statement, nullptr); });
    const std::stop_callback interrupting(currentErrand.stop,
                                          [&] { AdbcConnectionCancel(&connection, nullptr); });
    call(AdbcStatementSetSqlQuery, &statement, sql.c_str());
    ArrowArrayStream stream{};
    call(AdbcStatementExecuteQuery, &statement, &stream, nullptr);
    const AtExit ending([&] { stream.release(&stream); });
    for (;;) {
        ArrowArray array{};
        if (stream.get_next(&stream, &array) != 0) {
            const char* message = stream.get_last_error(&stream);
            throwFault(message ? message : "DuckDB has failed");
        }
        Progress{currentErrand.stop}.throwIfCancelled();
        if (!array.release) return;
        const AtExit freeing([&] { array.release(&array); });
        if (take) take(array);
    }
}

bool isNull(const ArrowArray& column, size_t row) {
    const auto* valid = static_cast<const uint8_t*>(column.buffers[0]);
    return column.null_count != 0 && valid && (valid[row / 8] >> (row % 8) & 1) == 0;
}

struct Shape {
    std::vector<std::string> names;
    std::vector<bool> isNumber;
    std::vector<std::string> casts;
};

Shape shapeOf(AdbcDatabase& database, const std::string& query) {
    Shape shape;
    const std::vector<bool> allText(2);
    execute(database, "DESCRIBE " + query, [&](const ArrowArray& array) {
        const Rows rows(array, allText);
        for (size_t row = 0; row < rows.size(); ++row) {
            const std::string_view type = rows.text(1, row);
            const bool isNumber =
                !type.ends_with(']') && (type.ends_with("INT") || type.ends_with("INTEGER") ||
                                         type.starts_with("DECIMAL") || isOneOf(type, {"FLOAT", "DOUBLE"}));
            const std::string column = std::format("#{}", shape.names.size() + 1);
            shape.names.emplace_back(rows.text(0, row));
            shape.isNumber.push_back(isNumber);
            shape.casts.push_back(isNumber ? column + "::DOUBLE"
                                  : type.starts_with("TIMESTAMP") && !type.ends_with(']')
                                      ? std::format("replace({}::TIMESTAMP::VARCHAR, ' ', 'T')", column)
                                      : column + "::VARCHAR");
        }
    });
    return shape;
}

}  // namespace

size_t Rows::size() const { return array_.length; }

double Rows::number(size_t column, size_t row) const {
    const ArrowArray& own = *array_.children[column];
    return isNull(own, row) ? NAN : static_cast<const double*>(own.buffers[1])[row];
}

void Rows::numbers(size_t column, std::span<double> all) const {
    const ArrowArray& own = *array_.children[column];
    std::copy_n(static_cast<const double*>(own.buffers[1]), all.size(), all.begin());
    for (size_t row = 0; row < all.size() && own.null_count != 0; ++row)
        all[row] = isNull(own, row) ? NAN : all[row];
}

std::string_view Rows::text(size_t column, size_t row) const {
    const ArrowArray& own = *array_.children[column];
    const auto* ends = static_cast<const int32_t*>(own.buffers[1]);
    const auto* letters = static_cast<const char*>(own.buffers[2]);
    return isNull(own, row) ? std::string_view()
                            : std::string_view(letters + ends[row], letters + ends[row + 1]);
}

std::vector<Cell> Rows::cells(size_t row) const {
    std::vector<Cell> all(isNumber_.size());
    for (size_t n = 0; n < all.size(); ++n)
        all[n] = isNumber_[n] ? Cell(number(n, row)) : Cell(std::string(text(n, row)));
    return all;
}

struct Database::Engine {
    TemporaryFolder scratch;
    AdbcDatabase database{};
    AtExit<std::function<void()>> closing{[this] { AdbcDatabaseRelease(&database, nullptr); }};
};

Database::Database(const std::string& scratch)
    : engine_(new Engine{scratch.empty() ? TemporaryFolder() : TemporaryFolder(scratch)}) {
    call(AdbcDatabaseNew, &engine_->database);
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, std::string>>{
             {"driver", "libduckdb.so"},
             {"entrypoint", "duckdb_adbc_init"},
             {"autoinstall_known_extensions", "false"},
             {"autoload_known_extensions", "false"},
             {"allow_unsigned_extensions", "true"},  // conda-forge's httpfs is one
             {"temp_directory", engine_->scratch / "spill"},
             {"memory_limit", std::format("{}B", std::max<size_t>(memoryBudget() / 2, 200'000'000))},
             {"threads", std::to_string(tbb::global_control::active_value(
                             tbb::global_control::max_allowed_parallelism))}})
        call(AdbcDatabaseSetOption, &engine_->database, name, value.c_str());
    call(AdbcDatabaseInit, &engine_->database);
    run("SET GLOBAL TimeZone = 'UTC'");
    // With it, DuckDB 1.5.1 on a busy machine now and then loses the rows of a join.
    run("SET GLOBAL disabled_optimizers = 'join_filter_pushdown'");
    run("SET GLOBAL parquet_metadata_cache = true");
    run("SET GLOBAL enable_external_file_cache = false");
}

Database::~Database() = default;

void Database::run(const std::string& statement) const { execute(engine_->database, statement, {}); }

std::vector<std::string> Database::stream(const std::string& query,
                                          const std::function<void(const Rows&)>& take) const {
    const Shape shape = shapeOf(engine_->database, query);
    execute(engine_->database, std::format("SELECT {} FROM ({})", join(shape.casts), query),
            [&](const ArrowArray& array) { take(Rows(array, shape.isNumber)); });
    return shape.names;
}

std::vector<std::string> Database::columnsOf(const std::string& query) const {
    return shapeOf(engine_->database, query).names;
}

Table Database::table(const std::string& query) const {
    Table table;
    table.columns = stream(query, [&](const Rows& rows) {
        if ((table.rows.size() + rows.size()) * rows.cells(0).size() * sizeof(Cell) > memoryBudget() / 4)
            throw Error("the result has too many rows to hold", "ask for less");
        for (size_t row = 0; row < rows.size(); ++row) table.rows.push_back(rows.cells(row));
    });
    return table;
}

double Database::number(const std::string& query) const {
    const Table all = table("SELECT #1::DOUBLE FROM (" + query + ") LIMIT 1");
    return all.rows.empty() ? NAN : std::get<double>(all.rows[0][0]);
}

std::vector<std::string> Database::texts(const std::string& query) const {
    std::vector<std::string> all;
    stream("SELECT #1::VARCHAR FROM (" + query + ")", [&](const Rows& rows) {
        for (size_t row = 0; row < rows.size(); ++row) all.emplace_back(rows.text(0, row));
    });
    return all;
}

void Database::confineTo(std::span<const std::string> paths) const {
    std::vector<std::string> folders, files;
    for (const std::string& path : paths) (path.ends_with('/') ? folders : files).push_back(path);
    run("SET GLOBAL allowed_directories = " + sqlList(folders));
    run("SET GLOBAL allowed_paths = " + sqlList(files));
    run("SET GLOBAL enable_external_access = false");
    run("SET GLOBAL lock_configuration = true");
}

std::string sqlText(const std::string& text) { return enclosed(text, '\'', "''"); }
std::string sqlName(const std::string& name) { return enclosed(name, '"', "\"\""); }

std::string sqlList(std::span<const std::string> texts) {
    std::vector<std::string> quoted(texts.size());
    std::ranges::transform(texts, quoted.begin(), sqlText);
    return "[" + join(quoted) + "]";
}

std::string withoutPatterns(const std::string& path) {
    std::string plain;
    for (const char letter : path)
        plain += contains("*?[", {&letter, 1}) ? std::string{'[', letter, ']'} : std::string{letter};
    return plain;
}

std::string sqlTime(double seconds) { return std::format("make_timestamp({})", std::llround(seconds * 1e6)); }

}  // namespace fluxscope
