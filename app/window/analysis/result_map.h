// A result's maps, one at a time, at the date on show. Significant cells are stippled, and transports have
// arrows.
#pragma once

#include <QImage>
#include <QWidget>

#include "app/window/model/task.h"
#include "data/field/field.h"
#include "render/chart/map_art.h"
#include "render/scene/scene.h"

class QComboBox;

namespace fluxscope {

class ResultMap : public QWidget {
public:
    ResultMap();

    // The choice of map is kept where the names allow.
    void display(std::vector<FieldPtr> maps, bool dark, std::optional<double> months);
    void showTime(std::optional<double> months);

    // Whether it shows what was last asked for.
    bool isSettled() const { return picture_ && !drawing_.isRunning(); }

    struct Picture;
    const Picture* picture() const { return picture_.get(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void draw();

    QComboBox* choice_;
    std::vector<FieldPtr> maps_;
    bool dark_ = true;
    std::optional<double> months_;
    std::shared_ptr<const Picture> picture_;
    QString fault_;
    Task drawing_;
};

struct ResultMap::Picture {
    FieldPtr field;
    int step = 0;
    Chart chart;
    std::shared_ptr<const MapArt> art;
    bool dark = true;
    Range range;
    QImage cells;                              // the first row is the southern
    std::vector<float> significant;            // laid out as the cells; may be empty
    std::array<std::vector<float>, 2> arrows;  // east and north, likewise
};

}  // namespace fluxscope
