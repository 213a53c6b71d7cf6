#include "app/output/publish.h"

#include <QBuffer>
#include <QDirIterator>
#include <QRegularExpression>
#include <QResource>
#include <QTemporaryDir>
#include <nlohmann/json.hpp>

#include "analysis/operation/selection.h"
#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "render/chart/map_art.h"
#include "render/chart/resampler.h"
#include "render/figure/drawing.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int tileSide = 32;
constexpr double mostValues = 3e8;

// As a script, which a page may load even from a plain folder.
void writeScript(const fs::path& folder, const std::string& name, const json& content) {
    writeTextAtomically(folder / "data" / (name + ".js"),
                        "fluxscopeData(" + json(name).dump() + "," +
                            content.dump(-1, ' ', true, json::error_handler_t::replace) + ");\n");
}

// All first bytes, then all second ones and so on, with zlib and base64.
std::string packed(std::span<const float> values) {
    QByteArray planes(values.size_bytes(), Qt::Uninitialized);
    const auto* bytes = reinterpret_cast<const char*>(values.data());
    for (size_t plane = 0; plane < sizeof(float); ++plane) {
        char* const out = planes.data() + plane * values.size();
        for (size_t n = 0; n < values.size(); ++n) out[n] = bytes[n * sizeof(float) + plane];
    }
    return qCompress(planes, 1).sliced(4).toBase64().toStdString();
}

// In the unit square, with y down.
json linesOf(const Lines& lines) {
    json all = json::array();
    for (const QPolygonF& line : lines) {
        json& points = all.emplace_back();
        for (const QPointF point : line)
            points.push_back(std::round(point.x() * 2e4) / 2e4),
                points.push_back(std::round((1 - point.y()) * 2e4) / 2e4);
    }
    return all;
}

json artOf(const Chart& chart) {
    const MapArt art = drawMapArt(chart, paletteFor(false).land, paletteFor(false).noData);
    QBuffer land;
    art.texture.flipped()
        .scaled(2048, 2048, Qt::KeepAspectRatio, Qt::SmoothTransformation)
        .save(&land, "PNG");
    json graticule = json::array();
    for (const GraticuleLine& line : art.graticule)
        graticule.push_back(
            {{"label", (line.isMeridian ? longitudeLabel : latitudeLabel)(line.degrees, -1).toStdString()},
             {"isMeridian", line.isMeridian},
             {"lines", linesOf(line.pieces)}});
    return {{"land", land.data().toBase64().toStdString()},
            {"coasts", linesOf(art.coasts)},
            {"graticule", graticule}};
}

// A product on a lattice of its chart, from the north-west. Each node has the value of the cell that holds
// it.
class Sheet {
public:
    Sheet(const Product& product, int mostCells)
        : field_(*product.field),
          chart_(Chart::around(*info().grid)),
          size_(latticeFor(chart_, *info().grid, mostCells, 3)),
          cells_(static_cast<size_t>(size_.width()) * size_.height()) {
        if (1.0 * cells_.size() * info().stepCount() > mostValues)
            throw Error(info().name + " would have over 300 million values on the page",
                        "give fewer --cells, or fewer steps with --time");
        parallelEach(size_.height(), [&](int j) {
            for (int i = 0; i < size_.width(); ++i)
                cells_[j * size_.width() + i] = info().grid->cellAt(
                    chart_.placeAt({(i + 0.5) / size_.width(), 1 - (j + 0.5) / size_.height()}));
        });
    }

    const FieldInfo& info() const { return field_.info(); }
    const Chart& chart() const { return chart_; }
    QSize size() const { return size_; }
    size_t nodeCount() const { return cells_.size(); }
    bool isThinned() const { return cellsPerNode(chart_, *info().grid, size_) > 1.05; }

    // The longitudes of the cells' centres, and then their latitudes.
    std::vector<float> places() const {
        std::vector<float> places(2 * nodeCount(), NAN);
        for (size_t n = 0; n < nodeCount(); ++n) {
            const LonLat place = cells_[n] ? centreOf(*info().grid, *cells_[n]) : LonLat{NAN, NAN};
            places[n] = place.lon, places[nodeCount() + n] = place.lat;
        }
        return places;
    }

    void read(int step, std::span<float> nodes) const {
        const size_t nx = info().grid->nx();
        std::ranges::fill(nodes, NAN);
        for (const IndexRange rows :
             alignedRuns({0, info().grid->ny()}, std::max<int>((size_t{16} << 20) / nx, 1))) {
            const std::vector<float> values =
                valuesIn(field_, {{step, 1}, {}, rows, {0, static_cast<int>(nx)}});
            for (size_t n = 0; n < nodes.size(); ++n) {
                if (cells_[n] && *cells_[n] - rows.first * nx < values.size())
                    nodes[n] = values[*cells_[n] - rows.first * nx];
            }
        }
    }

private:
    const Field& field_;
    Chart chart_;
    QSize size_;
    std::vector<std::optional<size_t>> cells_;
};

// The values are kept twice: by step for the map, and by tile for a series. Returns their sample.
std::vector<float> writeValues(const Sheet& sheet, const fs::path& folder, const std::string& prefix,
                               const Progress& progress) {
    const int steps = sheet.info().stepCount(), nx = sheet.size().width(), ny = sheet.size().height();
    std::vector<float> all(sheet.nodeCount() * steps);
    std::atomic<int> done = 0;
    forEachRead(sheet.info(), steps, mapBox(sheet.info(), 0), [&](int step) {
        const auto map = std::span(all).subspan(step * sheet.nodeCount(), sheet.nodeCount());
        sheet.read(step, map);
        writeScript(folder, prefix + "-step-" + std::to_string(step), packed(map));
        progress.advanceTo(0.7 * ++done / steps);
    });
    const int across = blocksOf(nx, tileSide);
    parallelEach(across * blocksOf(ny, tileSide), [&](int tile) {
        progress.throwIfCancelled();
        std::vector<float> series(static_cast<size_t>(tileSide) * tileSide * steps, NAN);
        for (size_t node = 0; node < series.size() / steps; ++node) {
            const size_t i = tile % across * tileSide + node % tileSide,
                         j = tile / across * tileSide + node / tileSide;
            for (int step = 0; step < steps && i < nx && j < ny; ++step)
                series[node * steps + step] = all[step * sheet.nodeCount() + j * nx + i];
        }
        writeScript(folder, prefix + "-tile-" + std::to_string(tile), packed(series));
    });
    return sampleWithEnds(all);
}

// The page looks a value up among the edges, so it needs no scale of its own.
json scaleOf(const ColourScale& scale, bool isLogarithmic) {
    std::vector<double> edges = scale.levels();
    const auto [low, high] = scale.range();
    for (int k = 0; k <= 256 && scale.levels().empty(); ++k)
        edges.push_back(isLogarithmic ? low * std::pow(high / low, k / 256.0)
                                      : std::lerp(low, high, k / 256.0));
    json colours, ticks;
    for (size_t k = 0; k <= edges.size(); ++k)
        colours.push_back(scale.colourAtShare((k - 0.5) / (edges.size() - 1)) & 0xffffff);
    const bool areLong =
        std::ranges::any_of(scale.ticks(6), [](const Tick& tick) { return tick.label.size() > 5; });
    for (const Tick& tick : scale.ticks(areLong ? 3 : 6))
        ticks.push_back({tick.at, tick.label.toStdString()});
    return {{"edges", edges},
            {"colours", colours},
            {"ticks", ticks},
            {"extends", {scale.extendsBelow(), scale.extendsAbove()}}};
}

json writeProduct(const Product& product, const Sheet& sheet, const fs::path& folder,
                  const std::string& prefix, const Progress& progress) {
    const FieldInfo& info = sheet.info();
    const std::vector<float> sample = writeValues(sheet, folder, prefix, progress);
    if (sample.empty())
        throw Error("every value of " + info.name + " is missing", "choose another variable, time or depth");
    json base = artOf(sheet.chart());
    base["places"] = packed(sheet.places());
    writeScript(folder, prefix + "-base", base);
    json steps;
    for (int step = 0; step < info.stepCount(); ++step)
        steps.push_back({{"label", info.time ? dateLabel(info, step).toStdString() : ""},
                         {"time", stepTime(info, step)},
                         {"seconds", info.time ? info.time->steps[step].instant : 0}});
    const ColourScale scale(product.shading, info, sample);
    return {
        {"id", prefix},
        {"name", info.name.substr(info.name.rfind(':') + 1)},
        {"title", scale.title().toStdString() + (product.level.empty() ? "" : " at " + product.level) +
                      (product.origin.empty() ? "" : ", " + product.origin)},
        {"units", info.units},
        {"unitsShown",
         info.units == "1"
             ? ""
             : typesetUnits(info.units).replace(QRegularExpression(R"(^(\d.*))"), R"((\1))").toStdString()},
        {"width", sheet.size().width()},
        {"height", sheet.size().height()},
        {"aspect", sheet.chart().heightM() / sheet.chart().widthM()},
        {"isThinned", sheet.isThinned()},
        {"steps", steps},
        {"scale", scaleOf(scale, product.shading.logarithmic)}};
}

bool isSiteOrEmpty(const fs::path& folder) {
    const auto isOurs = [](const fs::directory_entry& entry) {
        return isOneOf(entry.path().filename().string(),
                       {"index.html", "site.css", "site.js", "map.js", "series.js", "store.js", "data"});
    };
    const auto isOurData = [](const fs::directory_entry& entry) {
        static const QRegularExpression script(R"(^(site|p\d+-(base|step-\d+|tile-\d+))\.js$)");
        return script.match(entry.path().filename().c_str()).hasMatch();
    };
    return fs::is_directory(folder) &&
           (fs::is_empty(folder) ||
            (fs::exists(folder / "data/site.js") &&
             std::ranges::all_of(fs::directory_iterator(folder), isOurs) &&
             std::ranges::all_of(fs::directory_iterator(folder / "data"), isOurData)));
}

}  // namespace

std::vector<std::string> publish(const Site& site, const std::string& folder, const Progress& progress) {
    checkFolderOf(folder.ends_with('/') ? fs::path(folder).parent_path() : fs::path(folder));
    const fs::path target = (fs::absolute(folder) / "").lexically_normal().parent_path();
    if (fs::exists(target) && !isSiteOrEmpty(target))
        throw Error(folder + " holds more than a published site", "name a new folder");
    if (site.products.empty()) throw Error("there is no map to publish", "name a variable");
    const QTemporaryDir temporary(QString::fromStdString(target.parent_path() / ".part-XXXXXX"));
    if (!temporary.isValid())
        throw Error(folder + " cannot be written: " + temporary.errorString().toStdString(),
                    "check its folder");
    const fs::path work = temporary.filePath("site").toStdString();
    fs::create_directories(work / "data");
    for (QDirIterator each(":/web"); each.hasNext();) {
        const QFileInfo file = each.nextFileInfo();
        writeTextAtomically(work / file.fileName().toStdString(),
                            QResource(file.filePath()).uncompressedData().toStdString());
    }
    std::vector<std::string> notes;
    json products;
    for (const Product& product : site.products) {
        const Sheet sheet(product, site.mostCells);
        if (sheet.isThinned())
            notes.push_back(sheet.info().name + " is thinned to " + numberText(sheet.size().width()) + " × " +
                            numberText(sheet.size().height()) + " of its cells; --cells gives more.");
        const auto report = [&, done = products.size()](double share) {
            progress.advanceTo((done + share) / site.products.size());
        };
        products.push_back(writeProduct(product, sheet, work, "p" + std::to_string(products.size()),
                                        {progress.stop, report}));
    }
    writeScript(
        work, "site",
        {{"title", site.title}, {"credit", site.credit}, {"tileSide", tileSide}, {"products", products}});
    if (fs::exists(target)) fs::rename(target, temporary.filePath("old").toStdString());
    fs::rename(work, target);
    return notes;
}

}  // namespace fluxscope
