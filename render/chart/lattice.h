// The regular lattices of a chart that pictures are made on, and which of them a view needs.
#pragma once

#include <QRect>
#include <QRectF>
#include <optional>
#include <string>

namespace fluxscope {

// Node (i, j) of the whole is at ((i + 0.5) / width, (j + 0.5) / height) of the chart. Only a part may be
// made. On a chart all the way round the globe, the part may run on past the right edge.
struct Lattice {
    Lattice() = default;
    Lattice(QSize all) : whole(all), part({}, all) {}  // NOLINT(google-explicit-constructor)
    Lattice(QSize all, QRect made) : whole(all), part(made) {}

    QSize whole;
    QRect part;
    bool operator==(const Lattice&) const = default;

    bool isWhole() const { return part.size() == whole; }
    size_t nodeCount() const { return static_cast<size_t>(part.width()) * part.height(); }
    // Of the part, on the chart.
    QRectF extent() const;
    QPointF unitOf(int i, int j) const {
        return {((part.x() + i) % whole.width() + 0.5) / whole.width(),
                (part.y() + j + 0.5) / whole.height()};
    }
    // With half the nodes a side, that many times over, and covering at least as much.
    Lattice halved(int times) const;
    std::string key() const;
};

// What a camera sees of the chart.
struct Sight {
    QRectF seen{0, 0, 1, 1};  // with x from 0 on, and past 1 if it crosses the seam
    QPointF pixelsPerUnit;
    double zoom = 1;

    bool isWithin(const QRectF& extent) const;
};

struct Detail {
    Lattice overview;          // the whole chart, as the screen shows it without zoom
    Lattice finest;            // what is seen, at no more than the screen shows: the overview, or a close-up
    bool suitsScreen = false;  // it did not have to be coarser, for want of memory
};

// `full` shows every cell.
Detail detailFor(QSize full, const Sight& sight, double mostNodes);

// The whole, halved until no side is longer.
Lattice halvedTo(QSize whole, int longestSide);

}  // namespace fluxscope
