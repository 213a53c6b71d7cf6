#include "data/remote/link.h"

#include <algorithm>
#include <condition_variable>
#include <format>
#include <mutex>
#include <random>
#include <set>

#include "data/core/progress.h"
#include "data/core/text.h"
#include "data/device/errand.h"

namespace fluxscope {
namespace {

struct Board {
    std::mutex mutex;
    LinkListener::Notices notices;
    std::function<void(const LinkListener::Notices&)> hear;
    std::set<std::string> reached;
};

// Never destroyed: threads that talk to hosts run until the process ends.
Board& board() {
    static auto* const made = new Board;
    return *made;
}

bool wasReached(const std::string& host, bool justNow) {
    const std::scoped_lock lock(board().mutex);
    if (justNow) board().reached.insert(host);
    return board().reached.contains(host);
}

// Throws Cancelled if the errand is, now or during the pause.
void pauseErrand(Seconds pause) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, currentErrand.stop, pause, [] { return false; });
    if (currentErrand.stop.stop_requested()) throw Cancelled();
}

}  // namespace

Patience patience() {
    const char* setting = std::getenv("FLUXSCOPE_PATIENCE");
    const double factor = std::clamp(parseNumber(setting ? setting : "").value_or(1), 0.01, 100.0);
    Patience scaled;
    scaled.firstPause *= factor;
    scaled.silence *= factor;
    scaled.rest *= factor;
    return scaled;
}

void persevere(const std::string& host, const std::function<void()>& attempt) {
    constexpr Seconds longestPause{120};
    const Patience limits = patience();
    const auto deadline = std::chrono::steady_clock::now() + 4 * limits.silence;
    Seconds pause = limits.firstPause;
    try {
        for (int count = 1;; ++count, pause *= 2) {
            if (currentErrand.stop.stop_requested()) throw Cancelled();
            try {
                attempt();
                wasReached(host, true);
                return postLinkNotice(host, "");
            } catch (const Setback& setback) {
                const bool isSpent = count == limits.attempts || setback.leastPause > longestPause ||
                                     (count >= 3 && !wasReached(host, !setback.wasUnreached)) ||
                                     (count > 2 && std::chrono::steady_clock::now() > deadline);
                if (isSpent) {
                    throw LinkFailure(Error(std::format("{} {}, after {} tries", host, setback.cause, count),
                                            "check the address and the network, or try later"),
                                      Recovery::Retry);
                }
                postLinkNotice(host, host + " " + setback.cause + "; trying again.");
                // Requests that failed together should not come back together.
                std::random_device random;
                pauseErrand(
                    std::max(pause * std::uniform_real_distribution(0.6, 1.0)(random), setback.leastPause));
            }
        }
    } catch (...) {
        postLinkNotice(host, "");
        throw;
    }
}

void postLinkNotice(const std::string& host, const std::string& sentence) {
    auto& [mutex, notices, hear, reached] = board();
    const std::scoped_lock lock(mutex);
    const bool changes =
        sentence.empty() ? notices.erase(host) > 0 : std::exchange(notices[host], sentence) != sentence;
    if (changes && hear) hear(notices);
}

LinkListener::LinkListener(std::function<void(const Notices&)> hear) {
    const std::scoped_lock lock(board().mutex);
    board().hear = std::move(hear);
}

LinkListener::~LinkListener() {
    const std::scoped_lock lock(board().mutex);
    board().hear = nullptr;
}

void withSecondLook(const std::function<void()>& read) {
    constexpr int mostLooks = 3;
    const bool isNested = currentErrand.distrustsCache;
    Errand errand = currentErrand;
    for (int look = 1;; ++look, errand.distrustsCache = true) {
        try {
            const ErrandScope scope(errand);
            return read();
        } catch (const Error& error) {
            if (isNested) throw;
            if (look == mostLooks) throw LinkFailure(error, Recovery::None);
        }
    }
}

}  // namespace fluxscope
