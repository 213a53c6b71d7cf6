// Lays panels out on a page, with their letters, titles and colour bars. The preview and every kind of file
// are painted by this.
#pragma once

#include "render/figure/drawing.h"

namespace fluxscope {

class PagePainter {
public:
    // A drawing for each panel. Scales are chosen from `samples`, one for each too, or if there are none from
    // the drawings' own.
    PagePainter(Page page, std::vector<DrawingPtr> drawings, std::vector<Samples> samples = {});

    const Page& page() const { return page_; }
    QSizeF sizePt() const { return size_; }
    const Drawing& drawing(size_t panel) const { return *drawings_[panel]; }
    const Scales& scales(size_t panel) const { return scales_[panel]; }
    size_t barCount() const { return bars_.size(); }

    // In points.
    void paint(QPainter& painter, double pixelsPerPoint, const Progress& progress) const;

    // Its width is the page's, in that many pixels.
    QImage image(QSize pixels, const Progress& progress) const;

private:
    struct Bar {
        std::vector<size_t> panels;
        QRectF area;
    };

    void shareBars(std::vector<Samples>& samples);
    // Returns the height. Drawings have `stretch` times the height that they ask for.
    double layOut(double stretch);
    double placeBars(size_t firstPanel, size_t endPanel, double top);
    // Smaller than its own, so that its frame lines up with those in its row and its column.
    QRectF alignedArea(size_t panel) const;
    QStringList headingOf(size_t panel) const;
    QString letterOf(size_t panel) const;

    Page page_;
    Lettering lettering_;
    std::vector<DrawingPtr> drawings_;
    std::vector<Scales> scales_;
    std::vector<Bar> bars_;
    std::vector<QRectF> areas_;
    QSizeF size_;
};

}  // namespace fluxscope
