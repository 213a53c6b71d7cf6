#include "data/source/series.h"

#include <algorithm>

#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// Where a step of the series is stored.
struct Origin {
    int piece = 0;
    int step = 0;
};

class SeriesField final : public Field {
public:
    SeriesField(FieldInfo info, std::vector<StoredField> pieces, std::vector<Origin> origins)
        : Field(std::move(info)), pieces_(std::move(pieces)), origins_(std::move(origins)) {}

    void read(const Box& box, std::span<float> values) const override {
        checkBox(info(), box, values.size());
        if (values.empty()) return;
        std::vector<IndexRange> runs;  // of steps that follow each other in one file
        for (int step = box.step.first; step < box.step.first + box.step.count; ++step) {
            const bool follows = !runs.empty() && origins_[step].piece == origins_[step - 1].piece &&
                                 origins_[step].step == origins_[step - 1].step + 1;
            if (!follows) runs.push_back({step, 0});
            ++runs.back().count;
        }
        const size_t perStep = values.size() / box.step.count;
        parallelEach(runs.size(), [&](size_t k) {
            const Origin origin = origins_[runs[k].first];
            const Box part{{origin.step, runs[k].count}, box.level, box.j, box.i, box.stride};
            pieces_[origin.piece].read(
                part, values.subspan((runs[k].first - box.step.first) * perStep, part.size()));
        });
    }

private:
    std::vector<StoredField> pieces_;
    std::vector<Origin> origins_;
};

bool sameUnits(const std::string& a, const std::string& b) {
    if (a == b) return true;
    const auto factor = conversionFactor(a, b);
    if (!factor || std::abs(*factor - 1) > 1e-12) return false;
    const ParsedUnits first = *parseUnits(a);
    const ParsedUnits second = *parseUnits(b);
    return first.substance == second.substance && first.monthPower == second.monthPower;
}

// The two Gregorian calendars count the same seconds.
Calendar countingCalendar(const TimeAxis& axis) {
    return axis.calendar == Calendar::ProlepticGregorian ? Calendar::Standard : axis.calendar;
}

// Empty if there is none.
std::string differenceBetween(const StoredField& first, const StoredField& other) {
    const FieldInfo& a = first.info;
    const FieldInfo& b = other.info;
    if (a.grid != b.grid) return "grid";
    if (a.depth != b.depth || !first.terrain != !other.terrain ||
        (first.terrain && *first.terrain != *other.terrain))
        return "levels";
    if (!sameUnits(a.units, b.units)) return "units";
    if (a.positive != b.positive) return "sign";
    if (a.standardName != b.standardName) return "standard name";
    if (a.time.has_value() != b.time.has_value() || (a.time && a.time->hasEpoch != b.time->hasEpoch))
        return "time axis";
    return a.time && countingCalendar(*a.time) != countingCalendar(*b.time) ? "calendar" : "";
}

// Puts the steps in order, and counts a repeated one once.
std::vector<Origin> orderSteps(const std::vector<StoredField>& pieces, FieldInfo& info) {
    const auto stepAt = [&](Origin origin) { return pieces[origin.piece].info.time->steps[origin.step]; };
    const auto instantAt = [&](Origin origin) { return stepAt(origin).instant; };
    std::vector<Origin> all;
    bool reversed = false;
    for (int piece = 0; piece < pieces.size(); ++piece) {
        reversed |= !std::ranges::is_sorted(pieces[piece].info.time->steps, {}, &TimeStep::instant);
        for (int step = 0; step < pieces[piece].info.stepCount(); ++step) all.push_back({piece, step});
    }
    std::ranges::stable_sort(all, {}, instantAt);

    std::vector<Origin> origins;
    std::vector<std::pair<Origin, Origin>> repeats;  // the one kept and the one left out
    std::vector<int> kept(pieces.size());
    for (const Origin origin : all) {
        if (!origins.empty() && instantAt(origin) == instantAt(origins.back())) {
            repeats.emplace_back(origins.back(), origin);
        } else {
            origins.push_back(origin);
            ++kept[origin.piece];
        }
    }

    // Runs that meet share a step or a few. More than that is another version of the same period, and we
    // cannot know which is wanted.
    const auto timeOf = [&](Origin origin) { return timeText(*info.time, instantAt(origin)); };
    for (const auto& [first, second] : repeats) {
        if (kept[second.piece] > 0 && repeats.size() < origins.size()) continue;
        const std::string& path = pieces[first.piece].dataset->path();
        if (first.piece == second.piece) throw Error("most of its times in " + path + " are repeats");
        throw Error(path + " and " + pieces[second.piece].dataset->path() + " both hold " + timeOf(first),
                    "open only one version of each period");
    }
    if (reversed)
        info.assumptions.emplace_back("Steps that are out of order in their file are sorted by time.");
    if (!repeats.empty()) {
        info.assumptions.push_back("Left out " + counted(repeats.size(), "repeated step") + ", from " +
                                   timeOf(repeats[0].first) + " on; the first of each is used.");
    }
    info.time->steps.clear();
    for (const Origin origin : origins) info.time->steps.push_back(stepAt(origin));
    return origins;
}

}  // namespace

FieldPtr joinSeries(std::vector<StoredField> pieces, bool filesHaveTime) {
    FieldInfo info = pieces.front().info;
    if (pieces.size() > 1 &&
        std::ranges::none_of(pieces, [](const StoredField& piece) { return piece.info.time.has_value(); })) {
        if (!filesHaveTime) {
            throw Error("it is in " + counted(pieces.size(), "file") + " with no time to order them",
                        "say how their names hold the date, as in --set \"*.date_pattern=%Y%m%d\"",
                        {{"*", "date_pattern", {"%Y%m%d", "%Y-%m-%d", "%Y%m", "%Y%j"}}});
        }
        info.assumptions.emplace_back("It has no time, and is read from the first file that holds it.");
        pieces.erase(pieces.begin() + 1, pieces.end());
    }
    for (const StoredField& piece : pieces) {
        const std::string difference = differenceBetween(pieces.front(), piece);
        if (!difference.empty()) {
            throw Error(pieces.front().dataset->path() + " and " + piece.dataset->path() + " differ in its " +
                            difference,
                        "open them separately");
        }
        info.isRemote |= piece.info.isRemote;
        for (const std::string& assumption : piece.info.assumptions) {
            if (std::ranges::count(info.assumptions, assumption) == 0) info.assumptions.push_back(assumption);
        }
    }

    std::vector<Origin> origins(1);
    if (info.time) {
        origins = orderSteps(pieces, info);
        if (const auto how = inferIntervals(*info.time)) info.assumptions.push_back(*how);
    }
    return std::make_shared<SeriesField>(std::move(info), std::move(pieces), std::move(origins));
}

}  // namespace fluxscope
