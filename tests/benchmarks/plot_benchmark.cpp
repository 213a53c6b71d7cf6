// Prints the seconds of the slowest frame of a zoom into a series of a million noisy points, at 1280 × 400.
#include <QElapsedTimer>
#include <QGuiApplication>
#include <QPainter>
#include <iostream>
#include <random>

#include "render/plot/plot_drawing.h"

using namespace fluxscope;

int main(int argc, char** argv) try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    Result result = {.table = {{"platform", "time", "value"}},
                     .plot = {Plot::Kind::Dense, "time", {"value"}, "platform"}};
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    for (int n = 0; n < 1'000'000; ++n)
        result.table.rows.push_back({"site", isoTime(Calendar::Standard, 1800.0 * n),
                                     std::sin(n / 2788.0) + std::normal_distribution()(random)});
    PlotDrawing drawing({}, result, Calendar::Standard);
    const Range whole = drawing.marks().x.range;
    QImage image(1280, 400, QImage::Format_ARGB32_Premultiplied);
    double slowest = 0;
    for (int frame = -1; frame < 30; ++frame) {
        QElapsedTimer timer;
        timer.start();
        drawing.showAlongX(
            {whole.low, std::lerp(whole.low, whole.high, std::exp2(-std::max(frame, 0) / 2.0))});
        image.fill(Qt::transparent);
        QPainter painter(&image);
        painter.setRenderHint(QPainter::Antialiasing);
        drawing.paint({{13, ""}, painter, 1, paletteFor(true)}, image.rect(), {});
        if (frame >= 0)
            slowest = std::max(slowest, timer.nsecsElapsed() * 1e-9);  // the first loads the fonts
    }
    std::cout << slowest << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
