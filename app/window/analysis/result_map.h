// A result's maps, one at a time, at the date on show. Significant cells are stippled, and transports have
// arrows.
#pragma once

#include <QImage>
#include <QWidget>

#include "app/window/model/task.h"
#include "render/map/map_drawing.h"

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

    Panel panel() const;

    struct Picture;
    const Picture* picture() const { return picture_.get(); }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { draw(); }

private:
    QRect room() const;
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
    bool dark = true;
    QSize size;
    std::shared_ptr<const MapBase> base;
    Scales scales;
    QImage image;
};

}  // namespace fluxscope
