// How a layer gets from nothing to its finest: a preview first, then what the camera sees. In playback it
// keeps to the finest level that arrives in time.
#pragma once

#include "render/layers/drawer.h"

namespace fluxscope {

struct Rung {
    Lattice lattice;
    bool isPreview = false;
    bool operator==(const Rung&) const = default;
};

// The two steps of a moment, on one rung.
template <class T>
struct Footing {
    Rung rung;
    std::shared_ptr<const T> before;
    std::shared_ptr<const T> after;
    bool operator==(const Footing&) const = default;

    explicit operator bool() const { return before && after; }
    int fineness() const { return *this ? rung.lattice.whole.width() : 0; }
};

template <class T>
class Ladder {
public:
    using Loads = std::function<Load<T>(const Rung&, int step)>;

    struct Ascent {
        const FieldInfo& field;
        Detail detail;
        std::optional<Lattice> preview;  // none if the finest is quick enough, or a preview no quicker
        Moment moment;
        Loads loads;

        // See Contribution::keyOfStep.
        std::function<std::string(int)> keyOfStep() const {
            return
                [loads = loads, finest = Rung{detail.finest}](int step) { return loads(finest, step).key; };
        }
    };

    struct Reached {
        Footing<T> best;
        Footing<T> whole;  // the best that covers all of the chart; may be absent beside a close-up
    };

    // Asks for what is lacking, and gives what is there.
    Reached climb(Feed& feed, const Ascent& ascent) {
        const Rung finest = {ascent.detail.finest};
        if (feed.finalOnly()) return {fetch(feed, ascent, finest, Feed::First)};
        std::vector<Rung> rungs = {finest};  // from the finest down
        while (ascent.preview && ascent.field.hasQuickStrides &&
               rungs.back().lattice.whole.width() > 3 * ascent.preview->whole.width())
            rungs.push_back({finest.lattice.halved(rungs.size())});
        if (ascent.preview) rungs.push_back({*ascent.preview, true});
        pace(feed, ascent, rungs);

        Reached reached;
        const size_t held =
            std::ranges::find_if(rungs, [&](const Rung& rung) { return holdsMoment(feed, ascent, rung); }) -
            rungs.begin();
        if (held > dropped_) fetch(feed, ascent, rungs[dropped_], ascent.preview ? Feed::Fine : Feed::First);
        // Between a preview and a finest that is long in coming, a sixteenth of its bytes makes a fair
        // picture.
        constexpr size_t halfway = 2;
        if (ascent.field.isRemote && !feed.isPlaying() && held > halfway && halfway + 1 < rungs.size())
            fetch(feed, ascent, rungs[halfway], Feed::Second);
        reached.best = fetch(feed, ascent, rungs[std::min(held, rungs.size() - 1)], Feed::First);
        if (reached.best.rung.lattice.isWhole()) reached.whole = reached.best;
        if (!finest.lattice.isWhole()) addOverview(feed, ascent, reached);
        prefetch(feed, ascent, rungs);
        return reached;
    }

private:
    static Footing<T> fetch(Feed& feed, const Ascent& ascent, const Rung& rung, Feed::Urgency urgency) {
        return {rung, feed.get(ascent.loads(rung, ascent.moment.before), urgency),
                feed.get(ascent.loads(rung, ascent.moment.after), urgency)};
    }

    static bool holdsMoment(const Feed& feed, const Ascent& ascent, const Rung& rung) {
        return feed.holds(ascent.loads(rung, ascent.moment.before)) &&
               feed.holds(ascent.loads(rung, ascent.moment.after));
    }

    // Round to the first again, as playback goes.
    static int stepAhead(const Ascent& ascent, int ahead) {
        return (ascent.moment.before + ahead) % ascent.field.stepCount();
    }
    static int reach(const Ascent& ascent) { return std::min(furthestAhead, ascent.field.stepCount() - 1); }

    // At each new step: a rung down if it has not arrived, and up if all that lies ahead has.
    void pace(const Feed& feed, const Ascent& ascent, std::span<const Rung> rungs) {
        const size_t lowest = std::max<size_t>(rungs.size(), 2) - 2;
        dropped_ = feed.isPlaying() ? std::min(dropped_, lowest) : 0;
        if (!feed.isPlaying() || std::exchange(lastStep_, ascent.moment.after) == ascent.moment.after) return;
        const auto isThere = [&](int ahead) {
            return std::ranges::any_of(rungs.first(dropped_ + 1), [&](const Rung& rung) {
                return feed.holds(ascent.loads(rung, stepAhead(ascent, ahead)));
            });
        };
        int ready = 0;
        while (ready < reach(ascent) && isThere(ready + 1)) ++ready;
        if (ready == 0) dropped_ = std::min(dropped_ + 1, lowest);
        if (ready == reach(ascent) && dropped_ > 0) --dropped_;
    }

    // For when the camera leaves its close-up.
    static void addOverview(Feed& feed, const Ascent& ascent, Reached& reached) {
        std::vector<Rung> wholes = {{ascent.detail.overview}};
        if (ascent.preview) wholes.push_back({*ascent.preview, true});
        const auto held =
            std::ranges::find_if(wholes, [&](const Rung& rung) { return holdsMoment(feed, ascent, rung); });
        if (held != wholes.end()) reached.whole = fetch(feed, ascent, *held, Feed::First);
        if (feed.isPlaying()) return;
        for (const int step : {ascent.moment.before, ascent.moment.after})
            feed.prefetch(ascent.loads(wholes[0], step), Feed::Ahead);
    }

    // Previews come early, so that playback and scrubbing have something to drop to. A moment needs both its
    // steps on one rung.
    void prefetch(Feed& feed, const Ascent& ascent, std::span<const Rung> rungs) const {
        const bool previews = ascent.preview && (ascent.field.hasQuickStrides || feed.isPlaying());
        const int lead = ascent.field.isRemote ? 8 : 2;
        const auto isHeld = [&](const Rung& rung, int ahead) {
            return feed.holds(ascent.loads(rung, stepAhead(ascent, ahead)));
        };
        for (int ahead = 1; ahead <= reach(ascent); ++ahead) {
            const auto serves = [&](const Rung& rung) {
                return isHeld(rung, ahead - 1) && isHeld(rung, ahead) &&
                       isHeld(rung, std::min(ahead + 1, reach(ascent)));
            };
            const int step = stepAhead(ascent, ahead);
            const auto paced = rungs.begin() + dropped_;
            if (previews && std::none_of(rungs.begin(), rungs.end() - 1, serves))
                feed.prefetch(ascent.loads(rungs.back(), step),
                              feed.isPlaying() && ahead <= lead ? Feed::Soon : Feed::Ahead + ahead / lead);
            feed.prefetch(ascent.loads(*std::find_if(rungs.begin(), paced, serves), step),
                          Feed::Ahead + ahead);
        }
    }

    size_t dropped_ = 0;
    int lastStep_ = -1;
};

}  // namespace fluxscope
