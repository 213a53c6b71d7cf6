#include "data/write/xyz_writer.h"

#include <cpl_string.h>

#include <charconv>

#include "data/core/atomic_file.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/write/descriptor.h"

namespace fluxscope {
namespace {

// Past the dateline, longitudes go on.
std::string lineOfRow(const Grid& grid, int j, std::span<const float> values) {
    std::string text;
    double last = NAN;
    for (size_t i = 0; i < values.size(); ++i) {
        LonLat place = grid.position({1.0 * i, 1.0 * j});
        if (grid.kind() == Grid::Kind::Rectilinear)
            last = place.lon = i == 0 ? place.lon : wrapLongitude(place.lon, last - 180);
        if (std::isnan(values[i] + place.lon)) continue;
        std::array<char, 96> line{};
        char* end = line.data();
        for (const double degrees : {place.lon, place.lat}) {
            end = std::to_chars(end, end + 30, std::round(degrees * 1e9) / 1e9 + 0, std::chars_format::fixed)
                      .ptr;
            *end++ = ' ';
        }
        text.append(line.data(), std::to_chars(end, end + 30, values[i]).ptr) += '\n';
    }
    return text;
}

}  // namespace

void writeXyz(std::span<const FieldPtr> fields, const std::string& path, const Provenance& provenance,
              const Progress& progress) {
    const FieldInfo& info = fields[0]->info();
    if (fields.size() > 1 || info.stepCount() * info.levelCount() > 1)
        throw Error("XYZ text holds one map", "choose it with --var, --time and --depth, or write .nc");
    writeAtomically(path, [&](const std::string& temporary) {
        Descriptor file(temporary, O_WRONLY | O_CREAT);
        const auto append = [&](const std::string& text) { file.append(std::as_bytes(std::span(text))); };
        for (const Box& box : readingBoxes(info)) {
            const std::vector<float> values = valuesIn(*fields[0], box);
            for (const IndexRange rows : alignedRuns({0, box.j.count}, 1 + (1 << 20) / box.i.count)) {
                std::vector<std::string> lines(rows.count);
                parallelEach(rows.count, [&](size_t k) {
                    lines[k] =
                        lineOfRow(*info.grid, box.j.first + rows.first + k,
                                  std::span(values).subspan((rows.first + k) * box.i.count, box.i.count));
                });
                std::ranges::for_each(lines, append);
                progress.advanceTo(1.0 * (box.j.first + rows.end()) / info.grid->ny());
            }
        }
        file.close();
    });
    const std::unique_ptr<char, decltype(&VSIFree)> command(
        CPLEscapeString(provenance.command.c_str(), -1, CPLES_XML), VSIFree);
    writeTextAtomically(
        path + ".aux.xml",
        std::string(
            R"(<PAMDataset><SRS dataAxisToSRSAxisMapping="2,1">EPSG:4326</SRS><Metadata><MDI key="history">)") +
            command.get() + "</MDI></Metadata></PAMDataset>\n");
}

}  // namespace fluxscope
