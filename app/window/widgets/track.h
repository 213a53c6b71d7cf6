// A horizontal track with one or two handles: the timeline, and the two ends of a clip.
#pragma once

#include <QWidget>
#include <vector>

namespace fluxscope {

// Places along it are shares from 0 to 1.
class Track : public QWidget {
    Q_OBJECT

public:
    explicit Track(std::vector<double> handles);

    void setHandles(const std::vector<double>& handles);
    // Evenly spaced stops from end to end, lit where they are true.
    void setMarks(const std::vector<bool>& marks);

    // Diamonds above the track.
    void setKeys(const std::vector<double>& shares);

    QPoint pixelOf(double share) const;

Q_SIGNALS:
    void dragged(const std::vector<double>& handles);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    double shareAt(double x) const;

    std::vector<double> handles_;
    std::vector<bool> marks_;
    std::vector<double> keys_;
    size_t held_ = 0;
};

}  // namespace fluxscope
