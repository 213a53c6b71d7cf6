// A result's table as the plot that it declares.
#pragma once

#include <QWidget>
#include <functional>
#include <optional>

#include "analysis/operation/operation.h"

class QwtPlot;
class QwtPlotMarker;

namespace fluxscope {

class ResultPlot : public QWidget {
public:
    // `goTo` is given the time of a click, in months since year 0.
    explicit ResultPlot(std::function<void(double months)> goTo);

    // `calendar` is that of the table's times. Returns whether there is anything to see.
    bool display(const Result* result, Calendar calendar);

    // If it has an axis of time.
    void markTime(std::optional<double> months);
    QPoint pointOfTime(double months) const;

protected:
    bool eventFilter(QObject* canvas, QEvent* event) override;

private:
    std::function<void(double)> goTo_;
    QwtPlot* plot_ = nullptr;
    QwtPlotMarker* marker_ = nullptr;
};

// The paths of a table of particles, up to a time or from one; the first few hundred.
std::vector<Path> trailsOf(const Table& table, Calendar calendar, std::optional<double> untilMonths);

}  // namespace fluxscope
