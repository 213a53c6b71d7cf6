// A result's table, as a model for a view.
#pragma once

#include <QAbstractTableModel>

#include "analysis/operation/table.h"

namespace fluxscope {

class ResultTable : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    // It must outlive its use here; null for none.
    void setTable(const Table* table);

    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    // Qt::UserRole gives a number at its full precision.
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const Table* table_ = nullptr;
};

}  // namespace fluxscope
