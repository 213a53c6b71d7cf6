#include "analysis/import/workbook_rows.h"

#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <regex>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/gdal/gdal_setup.h"
#include "data/time/calendar.h"

namespace fluxscope {
namespace {

constexpr Calendar calendar = Calendar::ProlepticGregorian;

// A cell that is formatted as a date, a time of day, or both.
struct Moment {
    double seconds = 0;
    bool hasDate = false;
    bool hasClock = false;
};

// From the way in which GDAL spells them.
std::optional<Moment> momentIn(const std::string& cell) {
    static const std::regex spelling(R"((?:(\d{4})/(\d\d)/(\d\d) ?)?(?:(\d\d):(\d\d):(\d\d(?:\.\d+)?))?)");
    std::smatch found;
    if (cell.size() > 30 || cell.find_first_of("/:") == std::string::npos ||
        !std::regex_match(cell, found, spelling))
        return {};
    const auto part = [&](int n) { return parseNumber(found.str(n)).value_or(0); };
    const Date date = found[1].matched ? Date{static_cast<int>(part(1)), static_cast<int>(part(2)),
                                              static_cast<int>(part(3))}
                                       : Date();
    if (!exists(calendar, date)) return {};
    return Moment{toSeconds(calendar, date) + part(4) * 3600 + part(5) * 60 + part(6), found[1].matched,
                  found[4].matched};
}

std::string textOf(const Moment& moment) {
    const double whole = std::floor(moment.seconds);
    std::string text = isoTime(calendar, whole);
    text[10] = ' ';
    if (whole != moment.seconds)
        text += numberText(std::round((moment.seconds - whole) * 1e3) / 1e3).substr(1);
    return !moment.hasClock         ? text.substr(0, 10)
           : moment.hasDate         ? text
           : whole == secondsPerDay ? "24:00:00"
                                    : text.substr(11);
}

// A sheet holds a time as a number of days, so a column that was filled down by a step drifts off it. This
// gives what each column's times were meant to be multiples of, in seconds, or else 0.
std::vector<double> unitsOfTimes(OGRLayer& page) {
    std::vector<double> offMinute(page.GetLayerDefn()->GetFieldCount()), offSecond = offMinute, units;
    for (const auto& row : page) {
        for (int n = 0; n < std::ssize(offMinute); ++n) {
            const double seconds = momentIn(row->GetFieldAsString(n)).value_or(Moment()).seconds;
            offMinute[n] = std::max(offMinute[n], std::abs(std::remainder(seconds, 60)));
            offSecond[n] = std::max(offSecond[n], std::abs(std::remainder(seconds, 1)));
        }
    }
    units.reserve(offMinute.size());
    for (size_t n = 0; n < offMinute.size(); ++n)
        units.push_back(offSecond[n] < 0.03 ? 1 : offMinute[n] < 5 && page.GetFeatureCount() > 200 ? 60 : 0);
    return units;
}

// GDAL takes no heed of this.
bool countsFrom1904(const std::string& path) {
    GByte* bytes = nullptr;
    const std::string member = "/vsizip/{" + gdalPath(path) + "}/xl/workbook.xml";
    const bool read = VSIIngestFile(nullptr, member.c_str(), &bytes, nullptr, 1 << 24) != 0;
    const std::unique_ptr<char, decltype(&VSIFree)> settings(reinterpret_cast<char*>(bytes), VSIFree);
    return read && (contains(settings.get(), "date1904=\"1") || contains(settings.get(), "date1904=\"true"));
}

}  // namespace

std::vector<std::string> readWorkbook(const std::string& path,
                                      const std::function<void(const std::vector<std::string>&)>& take) {
    const GdalScope gdal;
    const GDALDatasetUniquePtr book(GDALDataset::Open(gdalPath(path).c_str(), GDAL_OF_VECTOR,
                                                      std::array<const char*, 2>{"XLSX"}.data(),
                                                      std::array<const char*, 2>{"HEADERS=DISABLE"}.data()));
    gdal.check(book && book->GetLayerCount() > 0, "it cannot be read as a workbook",
               "save it as .xlsx or .csv");
    // A date that is held as text could not be told from those that are four years off.
    if (countsFrom1904(path)) throw Error("its dates count from 1904", "save it as CSV");
    std::vector<OGRLayer*> pages;
    for (OGRLayer* page : book->GetLayers()) pages.push_back(page);
    std::ranges::stable_sort(pages, std::greater(), [](OGRLayer* page) { return page->GetFeatureCount(); });
    std::vector<std::string> notes;
    for (OGRLayer* other : std::span(pages).subspan(1)) {
        if (other->GetFeatureCount() > 0)
            notes.push_back(std::string("Only its longest sheet is read, and not '") + other->GetName() +
                            "'.");
    }
    const std::vector<double> units = unitsOfTimes(*pages[0]);
    for (const auto& row : *pages[0]) {
        std::vector<std::string> cells(units.size());
        for (int n = 0; n < std::ssize(cells); ++n) {
            const bool isReal = row->GetFieldDefnRef(n)->GetType() == OFTReal && row->IsFieldSetAndNotNull(n);
            cells[n] = isReal ? numberText(row->GetFieldAsDouble(n)) : row->GetFieldAsString(n);
            std::optional<Moment> moment = momentIn(cells[n]);
            if (moment && units[n] > 0) moment->seconds = std::round(moment->seconds / units[n]) * units[n];
            if (moment) cells[n] = textOf(*moment);
        }
        take(cells);
    }
    return notes;
}

}  // namespace fluxscope
