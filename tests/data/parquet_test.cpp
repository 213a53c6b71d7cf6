// Our Parquet files, as DuckDB reads them.
#include "data/write/parquet.h"

#include <QTest>

#include "data/sql/database.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

class ParquetTest : public QObject {
    Q_OBJECT

private slots:
    void anyColumnsComeBack() {
        using namespace parquet;
        static const std::string path = scratchPath("any.parquet");
        static const std::vector<std::string> words = {"b", "é\n'", "a", std::string(300, 'z'), "unused"};
        QVERIFY(holds([] {
            std::vector<std::vector<Cell>> expected;
            Writer file(path, {{"n", Type::Integer},
                               {"x", Type::Double},
                               {"word", Type::Text},
                               {"good", Type::Boolean},
                               {"day", Type::Date}});
            for (int groups = any(1, 3); groups > 0; --groups) {
                const size_t rows = any(1, 400), given = any(0, 2) == 0 ? 1 : rows;
                const int bits = any(0, 52), nulls = any(0, 2) * 5, kinds = any(0, 3);
                std::vector<int64_t> numbers(rows), days(rows);
                std::vector<double> reals(given), flags(given);
                std::vector<int> codes(given);
                for (size_t n = 0; n < rows; ++n) {
                    numbers[n] = static_cast<int64_t>(std::ldexp(any(-1000, 1000) / 1e3, bits)),
                    days[n] = any(-100'000, 100'000);
                    const auto isNull = [&] { return any(0, 9) < nulls; };
                    if (n < given) {
                        reals[n] = isNull() ? NAN : any(-kinds, kinds) / 7.0;
                        flags[n] = isNull() ? NAN : any(0, 1);
                        codes[n] = isNull() ? -1 : any(0, kinds);
                    }
                    const size_t own = n % given;
                    expected.push_back({1.0 * numbers[n], std::isnan(reals[own]) ? 9 : reals[own],
                                        codes[own] < 0 ? "NULL" : words[codes[own]],
                                        std::isnan(flags[own]) ? 9 : flags[own], 1.0 * days[n]});
                }
                file.add({ofIntegers(numbers, Type::Integer), ofDoubles(reals, rows),
                          ofTexts(words, codes, rows), ofBooleans(flags, rows),
                          ofIntegers(days, Type::Date)});
            }
            file.close();
            const Database fresh;
            const std::string query =
                "SELECT n, coalesce(x, 9), coalesce(word, 'NULL'), coalesce(good::INT, 9), day - DATE "
                "'1970-01-01' FROM " +
                sqlText(path);
            RC_ASSERT(fresh.table(query).rows == expected);
            // A filter trusts the statistics.
            const auto isAmong = [](const std::vector<Cell>& row) {
                return row[1] == Cell(0.0) && row[2] == Cell("a");
            };
            RC_ASSERT(std::ssize(fresh.table(query + " WHERE x = 0 AND word = 'a'").rows) ==
                      std::ranges::count_if(expected, isAmong));
        }));
    }
};

QTEST_GUILESS_MAIN(ParquetTest)
#include "parquet_test.moc"
