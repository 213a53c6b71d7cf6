#include "analysis/operation/result_message.h"

namespace fluxscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LonLat, lon, lat)

namespace {

Message toMessage(const Table& table) {
    Message cells = Message::array();
    for (const std::vector<Cell>& row : table.rows) {
        for (const Cell& cell : row) std::visit([&](const auto& value) { cells.push_back(value); }, cell);
    }
    return Message::array({table.columns, cells});
}

Table tableFrom(const Message& message) {
    Table table = {message.at(0)};
    auto& [columns, rows] = table;
    for (const Message& cell : message.at(1)) {
        if (rows.empty() || rows.back().size() == columns.size()) rows.emplace_back();
        rows.back().push_back(cell.is_string() ? Cell(cell.get<std::string>()) : Cell(cell.get<double>()));
    }
    return table;
}

}  // namespace

Message toMessage(const Result& result) {
    const Plot& plot = result.plot;
    return {
        toMessage(result.table),
        result.text,
        result.notes,
        result.outlines,
        {plot.kind, plot.x, plot.y, plot.series, plot.value, plot.title, plot.units, toMessage(plot.table)},
        result.calendar};
}

Result resultFrom(const Message& message) {
    const Message& plot = message.at(4);
    return {.table = tableFrom(message.at(0)),
            .text = message.at(1),
            .notes = message.at(2),
            .plot = {plot.at(0), plot.at(1), plot.at(2), plot.at(3), plot.at(4), plot.at(5), plot.at(6),
                     tableFrom(plot.at(7))},
            .outlines = message.at(3),
            .calendar = message.at(5)};
}

}  // namespace fluxscope
