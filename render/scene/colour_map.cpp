#include "render/scene/colour_map.h"

#include <QResource>
#include <map>

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

const std::map<std::string, ColourMap>& allMaps() {
    static const std::map<std::string, ColourMap> maps = [] {
        std::map<std::string, ColourMap> read;
        for (const std::string& line :
             split(QResource(":/colours/maps.txt").uncompressedData().toStdString(), "\n")) {
            const std::vector<std::string> words = split(line);
            ColourMap& map = read[words.front()];
            for (size_t n = 0; n < map.size(); ++n)
                map[n] = 0xff000000 | std::stoul(words[n + 1], nullptr, 16);
        }
        return read;
    }();
    return maps;
}

}  // namespace

std::vector<std::string> colourMapNames() {
    std::vector<std::string> names;
    for (const auto& [name, map] : allMaps()) names.push_back(name);
    return names;
}

uint32_t colourAt(const ColourMap& colours, Range range, double value) {
    const double share = (value - range.low) / (range.high - range.low);
    return std::isnan(share) ? 0 : colours[static_cast<size_t>(std::clamp(256 * share, 0.0, 255.0))];
}

QLinearGradient gradientOf(const ColourMap& colours, const QRectF& area) {
    QLinearGradient gradient(area.topLeft(), area.topRight());
    for (size_t n = 0; n < colours.size(); n += 5) gradient.setColorAt(n / 255.0, QColor(colours[n]));
    return gradient;
}

const ColourMap& colourMap(std::string_view name) {
    const auto found = allMaps().find(std::string(name));
    if (found == allMaps().end())
        throw Error("there is no colour map '" + std::string(name) + "'",
                    "use one of " + join(colourMapNames()));
    return found->second;
}

bool diverges(std::string_view name) { return name == "balance" || name == "curl" || name == "delta"; }

ColourMap colourMapOver(std::string_view name, Range range) {
    const ColourMap& all = colourMap(name);
    if (!diverges(name) || range.low >= 0 || range.high <= 0) return all;
    const double reach = std::max(-range.low, range.high);
    ColourMap part{};
    for (size_t n = 0; n < part.size(); ++n)
        part[n] = colourAt(all, {-reach, reach}, std::lerp(range.low, range.high, n / 255.0));
    return part;
}

}  // namespace fluxscope
