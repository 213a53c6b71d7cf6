// Runs an operation and picks numbers out of its table.
#pragma once

#include <algorithm>

#include "analysis/operation/operation.h"

namespace fluxscope::test {

using Options = std::map<std::string, std::string>;

inline Result run(const std::string& name, const SourceSpec& source, const Options& options = {}) {
    return runOperation({name, source, options}, openSource(source));
}

template <class Value = double>
Value cell(const Result& result, const std::string& column, size_t row = 0) {
    const std::vector<std::string>& columns = result.table.columns;
    return std::get<Value>(
        result.table.rows.at(row).at(std::ranges::find(columns, column) - columns.begin()));
}

}  // namespace fluxscope::test
