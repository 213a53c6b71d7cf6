// Encodes frames with FFmpeg.
#pragma once

#include <QImage>
#include <string>

#include "data/core/progress.h"

namespace fluxscope {

struct FilmFile {
    std::string path;  // MP4, GIF or a folder; see pictureFormatOf()
    QSize size;
    double framesPerSecond = 25;
    int frameCount = 1;
    std::string origin;  // goes into an MP4 file, as a record of what made it
};

// H.264 as players take it has even sides.
QSize encodableSize(const std::string& path, QSize size);

// The file is whole or untouched. A folder that exists must hold nothing but frames, which are replaced.
void saveFilm(const FilmFile& film, const std::function<QImage(int frame)>& draw, const Progress& progress);

}  // namespace fluxscope
