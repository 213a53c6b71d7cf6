// Saves a page, or a picture.
#pragma once

#include <filesystem>

#include "render/figure/page_painter.h"

namespace fluxscope {

enum class PictureFormat { Png, Pdf, Svg, GeoTiff, Mp4, Gif, Frames };

// By the extension; a name that ends in a slash is a folder of frames. Throws if it names none, or if its
// folder is not there. Ask before long work.
PictureFormat pictureFormatOf(const std::string& file);
bool isFilm(PictureFormat format);

// Through a temporary name. `origin` goes into the file, as a record of what made it.
void savePng(QImage image, const std::filesystem::path& file, const std::string& origin);

// PNG, PDF or SVG; or as GeoTIFF, the picture of its first map.
void savePage(const PagePainter& page, const std::filesystem::path& file, const std::string& origin,
              const Progress& progress);

// At its own resolution.
QImage imageOf(const PagePainter& page, const Progress& progress);

}  // namespace fluxscope
