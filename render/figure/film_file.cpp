#include "render/figure/film_file.h"

#include <QDir>
#include <QLibraryInfo>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>

#include "data/core/error.h"
#include "render/figure/page_file.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

// It works in a folder of its own on names of ours, since it would read % and : in the user's.
class Ffmpeg {
public:
    Ffmpeg(const QString& folder, const QStringList& arguments, const Progress& progress)
        : progress_(progress) {
        QString program =
            QStandardPaths::findExecutable("ffmpeg", {QLibraryInfo::path(QLibraryInfo::PrefixPath) + "/bin"});
        process_.setWorkingDirectory(folder);
        process_.start(program.isEmpty() ? "ffmpeg" : program,
                       QStringList{"-hide_banner", "-loglevel", "error", "-y"} + arguments);
        if (!process_.waitForStarted())
            throw Error("ffmpeg cannot be started: " + process_.errorString().toStdString(), "install it");
    }
    Ffmpeg(const Ffmpeg&) = delete;
    Ffmpeg& operator=(const Ffmpeg&) = delete;
    ~Ffmpeg() {
        process_.kill();
        process_.waitForFinished();
    }

    void write(const QImage& frame) {
        process_.write(reinterpret_cast<const char*>(frame.constBits()), frame.sizeInBytes());
        while (process_.bytesToWrite() > 0 && isRunning()) process_.waitForBytesWritten(100);
        if (!isRunning()) fail();
    }

    void finish() {
        process_.closeWriteChannel();
        while (isRunning()) process_.waitForFinished(100);
        if (process_.exitStatus() != QProcess::NormalExit || process_.exitCode() != 0) fail();
    }

private:
    bool isRunning() const {
        progress_.throwIfCancelled();
        return process_.state() == QProcess::Running;
    }

    [[noreturn]] void fail() {
        throw Error("ffmpeg failed: " + process_.readAllStandardError().split('\n')[0].toStdString(),
                    "check the free space");
    }

    QProcess process_;
    const Progress& progress_;
};

QStringList framesIn(const fs::path& folder) {
    return QDir(folder).entryList({"frame_[0-9][0-9][0-9][0-9][0-9].png"}, QDir::Files);
}

QStringList encodingOf(PictureFormat format, const FilmFile& film) {
    if (format == PictureFormat::Frames)
        return {"-pix_fmt", "rgb24", "-start_number", "0", "out/frame_%05d.png"};
    // A GIF's one palette needs a look at all frames, which wait on the disk.
    if (format == PictureFormat::Gif) return {"-c:v", "ffvhuff", "all.nut"};
    return QString(
               "-vf "
               "scale=out_color_matrix=bt709:flags=accurate_rnd,format=yuv420p,setparams=color_primaries="
               "bt709:color_trc=iec61966-2-1 "
               "-c:v libx264 -crf 17 -threads 4 -movflags +faststart -f mp4 -metadata")
               .split(' ') +
           QStringList{QString::fromStdString("comment=" + film.origin), "out"};
}

}  // namespace

QSize encodableSize(const std::string& path, QSize size) {
    return pictureFormatOf(path) == PictureFormat::Mp4 ? size + QSize(size.width() % 2, size.height() % 2)
                                                       : size;
}

void saveFilm(const FilmFile& film, const std::function<QImage(int)>& draw, const Progress& progress) {
    const PictureFormat format = pictureFormatOf(film.path);
    const bool isFolder = format == PictureFormat::Frames;
    const fs::path target =
        fs::absolute(isFolder ? fs::path(film.path).parent_path() : fs::path(film.path)).lexically_normal();
    if (isFolder && fs::exists(target) &&
        (!fs::is_directory(target) ||
         std::distance(fs::directory_iterator(target), {}) != framesIn(target).size()))
        throw Error(film.path + " holds more than frames", "name a new folder");
    if (format == PictureFormat::Gif && film.framesPerSecond > 50)
        throw Error("a GIF plays at most 50 frames a second", "give fewer, or write MP4");
    const QTemporaryDir work(QString::fromStdString(target.parent_path() / ".part-XXXXXX"));
    if (!work.isValid())
        throw Error(film.path + " cannot be written: " + work.errorString().toStdString(),
                    "check its folder");
    if (isFolder) QDir(work.path()).mkdir("out");

    const QString input = QString("-f rawvideo -pix_fmt bgr0 -video_size %1x%2 -framerate %3 -i -")
                              .arg(film.size.width())
                              .arg(film.size.height())
                              .arg(film.framesPerSecond);
    Ffmpeg encoder(work.path(), input.split(' ') + encodingOf(format, film), progress);
    for (int frame = 0; frame < film.frameCount; ++frame) {
        progress.advanceTo(1.0 * frame / film.frameCount);
        encoder.write(draw(frame));
    }
    encoder.finish();
    if (format == PictureFormat::Gif) {
        for (const char* pass :
             {"-i all.nut -vf palettegen palette.png",
              "-i all.nut -i palette.png -lavfi paletteuse=dither=bayer:bayer_scale=5 -f gif out"})
            Ffmpeg(work.path(), QString(pass).split(' '), progress).finish();
    }
    for (const QString& old : isFolder ? framesIn(target) : QStringList())
        fs::remove(target / old.toStdString());
    std::error_code error;
    fs::rename(work.filePath("out").toStdString(), target, error);
    if (error) throw Error(film.path + " cannot be written: " + error.message(), "choose another name");
}

}  // namespace fluxscope
