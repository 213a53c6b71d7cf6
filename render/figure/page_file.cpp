#include "render/figure/page_file.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/core/version.h"
#include "data/write/geo_picture.h"
#include "render/map/map_drawing.h"

namespace fluxscope {
namespace {

QString software() { return QString::fromStdString("Fluxscope " + programVersion()); }

QByteArray pdfOf(const PagePainter& page, const QString& origin, const Progress& progress) {
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    QPdfWriter writer(&bytes);
    writer.setCreator(software() + ": " + origin);
    // Its page has whole points.
    const QSizeF size(std::round(page.sizePt().width()), std::ceil(page.sizePt().height()));
    writer.setPageLayout(
        QPageLayout(QPageSize(size, QPageSize::Point, {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}));
    QPainter painter(&writer);
    const double scale = writer.resolution() / 72.0 * std::min(size.width() / page.sizePt().width(), 1.0);
    painter.scale(scale, scale);
    page.paint(painter, page.page().dpi / 72, progress);
    painter.end();
    return bytes.data();
}

QByteArray svgOf(const PagePainter& page, const QString& origin, const Progress& progress) {
    QBuffer bytes;
    QSvgGenerator writer(QSvgGenerator::SvgVersion::Svg11);
    writer.setOutputDevice(&bytes);
    writer.setResolution(7200);
    writer.setSize((page.sizePt() * 100).toSize());
    writer.setViewBox(QRectF({}, page.sizePt()));
    writer.setTitle(software());
    writer.setDescription(origin);
    QPainter painter(&writer);
    page.paint(painter, page.page().dpi / 72, progress);
    painter.end();
    // A reader that lacks the font would otherwise take one with serifs.
    static const QRegularExpression family(R"((<(?:g|text) [^<>]*font-family="[^"]*)\")");
    return QString::fromUtf8(bytes.data()).replace(family, R"(\1, Arial, sans-serif")").toUtf8();
}

void saveGeoTiff(const PagePainter& page, const std::string& file, const std::string& origin,
                 const Progress& progress) {
    for (size_t n = 0; n < page.page().panels.size(); ++n) {
        const auto* map = dynamic_cast<const MapDrawing*>(&page.drawing(n));
        if (!map) continue;
        const MapFrame& frame = map->base().frame;
        const QRectF area(0, 0, page.sizePt().width(), page.sizePt().width() * frame.aspect());
        const QSize pixels = (area.size() * page.page().dpi / 72).toSize().expandedTo({1, 1});
        QImage image = blankImage(pixels, QImage::Format_RGBA8888);
        QPainter painter(&image);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(pixels.width() / area.width(), pixels.height() / area.height());
        map->paintInside(
            {{page.page().fontPt}, painter, page.page().dpi / 72, paletteFor(page.page().dark), progress},
            area, page.scales(n));
        painter.end();
        const QRectF bounds = frame.bounds();
        return writeGeoPicture({{image.constBits(), static_cast<size_t>(image.sizeInBytes())},
                                pixels.width(),
                                pixels.height(),
                                frame.projection(),
                                {bounds.left(), bounds.top()},
                                {bounds.right(), bounds.bottom()}},
                               file, origin);
    }
    throw Error("only a map has a place on the Earth, as GeoTIFF needs", "draw a map, or write PNG");
}

}  // namespace

PictureFormat pictureFormatOf(const std::string& file) {
    using enum PictureFormat;
    static const std::map<std::string, PictureFormat> formats = {
        {".png", Png},      {".pdf", Pdf}, {".svg", Svg}, {".tif", GeoTiff},
        {".tiff", GeoTiff}, {".mp4", Mp4}, {".gif", Gif}};
    const std::filesystem::path path(file);
    checkFolderOf(file.ends_with('/') ? path.parent_path() : path);
    if (file.ends_with('/')) return Frames;
    const auto found = formats.find(lowerCase(path.extension().string()));
    if (found == formats.end())
        throw Error(file + " names no format for a picture",
                    "end it with .png, .pdf, .svg, .tif, .mp4 or .gif, or with / for a folder of frames");
    return found->second;
}

bool isFilm(PictureFormat format) { return format >= PictureFormat::Mp4; }

void savePng(QImage image, const std::filesystem::path& file, const std::string& origin) {
    image.setText("Software", software());
    image.setText("Comment", QString::fromStdString(origin));
    QBuffer bytes;
    if (!image.save(&bytes, "PNG"))
        throw Error(file.string() + " could not be encoded", "ask for a smaller picture");
    writeTextAtomically(file, bytes.data().toStdString());
}

QImage imageOf(const PagePainter& page, const Progress& progress) {
    return page.image((page.sizePt() * page.page().dpi / 72).toSize(), progress);
}

void savePage(const PagePainter& page, const std::filesystem::path& file, const std::string& origin,
              const Progress& progress) {
    const PictureFormat format = pictureFormatOf(file);
    if (format == PictureFormat::Png) return savePng(imageOf(page, progress), file, origin);
    if (format == PictureFormat::GeoTiff) return saveGeoTiff(page, file, origin, progress);
    writeTextAtomically(
        file, (format == PictureFormat::Pdf ? pdfOf : svgOf)(page, QString::fromStdString(origin), progress)
                  .toStdString());
}

}  // namespace fluxscope
