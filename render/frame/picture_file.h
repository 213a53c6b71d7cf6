// Saves a frame's image.
#pragma once

#include <QImage>
#include <filesystem>
#include <string>

namespace fluxscope {

// Throws unless savePicture() could write there. Ask before long work.
void checkPictureFile(const std::filesystem::path& file);

// Through a temporary name. `origin` goes into the file, as a record of what made it.
void savePicture(QImage image, const std::filesystem::path& file, const std::string& origin);

}  // namespace fluxscope
