#include "app/window/analysis/result_table.h"

#include <cmath>

#include "render/scene/labels.h"

namespace fluxscope {

QString columnTitle(const std::string& column) {
    static constexpr auto spellings =
        std::to_array<std::pair<const char*, const char*>>({{" TgC per yr ", " (Tg C/yr) "},
                                                            {" TgC ", " (Tg C) "},
                                                            {" km2 ", " (km²) "},
                                                            {" km3 ", " (km³) "},
                                                            {" km ", " (km) "},
                                                            {" Sv ", " (Sv) "},
                                                            {" cm per h ", " (cm/h) "},
                                                            {" mmol per m3 ", " (mmol/m³) "},
                                                            {" percent per yr ", " % per year "},
                                                            {" percent ", " (%) "},
                                                            {" pco2 ", " pCO₂ "},
                                                            {" fco2 ", " fCO₂ "},
                                                            {" xco2 ", " xCO₂ "},
                                                            {" ph ", " pH "},
                                                            {" sst ", " SST "},
                                                            {" dic ", " DIC "},
                                                            {" doc ", " DOC "},
                                                            {" cdom ", " CDOM "},
                                                            {" rmse ", " RMSE "},
                                                            {" fdr ", " FDR "},
                                                            {" mesaa ", " MeSAA-type pCO₂ "},
                                                            {" hovmoller ", " Hovmöller "},
                                                            {" var ", " variable "},
                                                            {" expr ", " formula "},
                                                            {" calc ", " calculator "}});
    QString title = " " + QString::fromStdString(column).replace('_', ' ').replace('-', ' ') + " ";
    for (const auto& [from, to] : spellings) title.replace(from, to);
    title = title.trimmed();
    const bool keepsCase = title.size() < 2 || !title[1].isLower();
    return keepsCase ? title : title.left(1).toUpper() + title.mid(1);
}

void ResultTable::setTable(const Table* table) {
    beginResetModel();
    table_ = table;
    endResetModel();
}

int ResultTable::rowCount(const QModelIndex& parent) const {
    return table_ && !parent.isValid() ? static_cast<int>(table_->rows.size()) : 0;
}

int ResultTable::columnCount(const QModelIndex& parent) const {
    return table_ && !parent.isValid() ? static_cast<int>(table_->columns.size()) : 0;
}

QVariant ResultTable::data(const QModelIndex& index, int role) const {
    const Cell& cell = table_->rows[index.row()][index.column()];
    const double* number = std::get_if<double>(&cell);
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>((number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    if (role == Qt::UserRole && number) return *number;
    if (role != Qt::DisplayRole) return {};
    if (!number) return QString::fromStdString(std::get<std::string>(cell)).remove("T00:00:00");
    if (std::isnan(*number)) return "";
    return std::abs(*number) >= 1e5 && std::abs(*number) < 1e10 ? numberLabel(std::round(*number), 10)
                                                                : numberLabel(*number, 5);
}

QVariant ResultTable::headerData(int section, Qt::Orientation orientation, int role) const {
    return role == Qt::DisplayRole && orientation == Qt::Horizontal && table_
               ? columnTitle(table_->columns[section])
               : QVariant();
}

}  // namespace fluxscope
