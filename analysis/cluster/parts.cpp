#include "analysis/cluster/parts.h"

#include <atomic>
#include <format>
#include <set>

#include "analysis/operation/named_paths.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/remote/address.h"
#include "data/remote/disk_cache.h"
#include "data/source/paths.h"
#include "data/ssh/wire.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

class Pieces {
public:
    Pieces(const Spread& spread, const std::string& identity, std::string shelf)
        : count_(spread.pieceCount),
          prefix_(digestOf(identity + spread.stamp + std::to_string(count_)).substr(0, 16) + "-"),
          shelf_(std::move(shelf)) {
        for (std::string& name : namesIn(shelf_ + "/pieces")) there_.insert(std::move(name));
    }

    std::vector<int> missingOf(Part part) const {
        std::vector<int> missing;
        for (int piece = firstOf(part.number - 1, part); piece < firstOf(part.number, part); ++piece) {
            if (!there_.contains(prefix_ + std::to_string(piece))) missing.push_back(piece);
        }
        return missing;
    }

    Part partHolding(int piece, int partCount) const {
        Part part = {1, partCount};
        while (firstOf(part.number, part) <= piece) ++part.number;
        return part;
    }

    std::string placeOf(int piece) const { return shelf_ + "/pieces/" + prefix_ + std::to_string(piece); }

private:
    int firstOf(int64_t index, Part part) const { return static_cast<int>(index * count_ / part.count); }

    int count_;
    std::string prefix_;
    std::string shelf_;
    std::set<std::string> there_;
};

}  // namespace

Part partFromText(const std::string& text) {
    const std::vector<double> numbers = parseNumbers(text, '/');
    const auto isWhole = [](double number) {
        return number >= 1 && number <= 1e6 && number == std::floor(number);
    };
    if (numbers.size() != 2 || !std::ranges::all_of(numbers, isWhole) || numbers[0] > numbers[1])
        throw Error("--part cannot be '" + text + "'", "give I/N, with I from 1 to N");
    return {static_cast<int>(numbers[0]), static_cast<int>(numbers[1])};
}

std::string stampOf(const std::string& path) try {
    std::string stamp;
    for (const std::string& each : isAddress(path)   ? std::vector<std::string>()
                                   : isLibrary(path) ? std::vector{path + "/versions"}
                                                     : expandPaths({&path, 1})) {
        std::vector<PlacedFile> files = filesAt(each);
        std::ranges::sort(files, {}, &PlacedFile::place);
        // Nodes may number the same device differently, so only these two count.
        for (const auto& [file, bytes] : files)
            stamp += std::format(" {} {}", bytes,
                                 std::filesystem::last_write_time(file).time_since_epoch().count());
    }
    return digestOf(stamp);
} catch (const Error&) {
    return "none";  // a variable's name, or a fault that opening it will tell
}

std::string identityOf(Invocation invocation) {
    std::string identity = wireVersion() + commandLine(invocation);
    changeInputs(invocation, [&](const std::string& path, bool) { return identity += stampOf(path), path; });
    return identity;
}

void runPart(const Spread& spread, const std::string& identity, Part part, const std::string& shelf,
             const Progress& progress) {
    const ErrandScope errand(progress.stop);
    const Pieces pieces(spread, identity, shelf);
    const std::vector<int> missing = pieces.missingOf(part);
    std::atomic<int> done = 0;
    const auto run = [&](int k) {
        progress.throwIfCancelled();
        putAt(pieces.placeOf(missing[k]), frameOf({{"piece", spread.run(missing[k], {progress.stop})}}));
        progress.advanceTo(1.0 * ++done / missing.size());
    };
    if (spread.together) spread.together(std::ssize(missing), run);
    for (int k = 0; k < std::ssize(missing) && !spread.together; ++k) run(k);
    putAt(shelf + "/" + part.mark(), "done\n");
}

Result mergeParts(const Spread& spread, const std::string& identity, int partCount, const std::string& shelf,
                  const Progress& progress) {
    const ErrandScope errand(progress.stop);
    const Pieces pieces(spread, identity, shelf);
    std::vector<int> unfinished;
    for (Part part = {1, partCount}; part.number <= partCount; ++part.number) {
        if (pieces.missingOf(part).empty()) continue;
        unfinished.push_back(part.number);
        removeAt(shelf + "/" + part.mark());
    }
    if (!unfinished.empty())
        throw Error(std::format("{} {} of {} did not finish, or ran on other inputs or options",
                                unfinished.size() > 1 ? "parts" : "part", numbersText(unfinished), partCount),
                    "run what is missing, and merge again");
    const auto at = [&](int piece) {
        std::optional<Message> message = messageIn(bytesAt(pieces.placeOf(piece)).value_or(""));
        if (message) return std::move(message->at("piece"));
        const Part part = pieces.partHolding(piece, partCount);
        for (const std::string& place : {shelf + "/" + part.mark(), pieces.placeOf(piece)}) removeAt(place);
        throw Error(std::format("what part {} of {} wrote is damaged", part.number, partCount),
                    "run it again");
    };
    return spread.pieceCount > 0 ? spread.merge(at, progress) : spread.whole(progress);
}

std::string numbersText(std::span<const int> numbers) {
    std::vector<std::string> runs;
    for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
        runs.push_back(std::to_string(numbers[first]) +
                       (last > first ? "-" + std::to_string(numbers[last]) : ""));
    }
    return join(runs);
}

}  // namespace fluxscope
