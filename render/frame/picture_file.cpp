#include "render/frame/picture_file.h"

#include <QBuffer>

#include "analysis/operation/operation.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"

namespace fluxscope {

void checkPictureFile(const std::filesystem::path& file) {
    if (lowerCase(file.extension().string()) != ".png")
        throw Error(file.string() + " names no format for a picture", "end it with .png");
    checkFolderOf(file);
}

void savePicture(QImage image, const std::filesystem::path& file, const std::string& origin) {
    checkPictureFile(file);
    image.setText("Software", QString::fromStdString("Fluxscope " + programVersion()));
    image.setText("Comment", QString::fromStdString(origin));
    QBuffer bytes;
    if (!image.save(&bytes, "PNG"))
        throw Error(file.string() + " could not be encoded", "ask for a smaller picture");
    writeTextAtomically(file, bytes.data().toStdString());
}

}  // namespace fluxscope
