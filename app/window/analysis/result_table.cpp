#include "app/window/analysis/result_table.h"

#include <cmath>

#include "render/scene/labels.h"

namespace fluxscope {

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
