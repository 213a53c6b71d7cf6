// A result's table as a plot: a budget's terms or a series against time, or paths by longitude and latitude.
#pragma once

#include <QWidget>

#include "analysis/operation/table.h"
#include "data/time/calendar.h"

class QwtPlot;

namespace fluxscope {

class ResultPlot : public QWidget {
public:
    ResultPlot();

    // `calendar` is that of the table's times.
    void display(const Table& table, Calendar calendar);

private:
    void plotSeries(const Table& table, Calendar calendar);
    void plotPaths(const Table& table);

    QwtPlot* plot_ = nullptr;
};

}  // namespace fluxscope
