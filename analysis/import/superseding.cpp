#include "analysis/import/superseding.h"

#include <format>

#include "analysis/library/differences.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

class Superseder {
public:
    Superseder(const Batch& batch, Claim claim, const Database& database, const LibraryWriter& library)
        : batch_(batch), claim_(claim), database_(database), library_(library) {
        for (const char* table : {"measurements", "positions", "sites"})
            database.run(std::format("CREATE TABLE old_{} AS FROM {}", table, storedTable(table, {}, "")));
    }

    void consider(const Batch& old) {
        const Origin &was = old.origin, &now = batch_.origin;
        const bool isOfSites = !batch_.has("measurements") && !batch_.has("positions");
        const bool isRevised = was.key == now.key && (isOfSites || sharesPlatform(old));
        const bool isCovered =
            was.path == now.path && now.firstStamp <= was.firstStamp && now.lastStamp >= was.lastStamp;
        const bool isWhole = was.sha256 == now.sha256 || (isRevised && (claim_.replacesWholly || isCovered));
        if (!isWhole && (isOfSites || old.last < batch_.first || old.first > batch_.last)) return;
        const auto isGone = [&](const std::string& table) {
            if (isWhole) return std::string("true");
            if (!isRevised)
                return std::format(
                    "EXISTS (FROM {} b WHERE {})", fresh(table),
                    table == "positions" ? "a.platform = b.platform AND a.time = b.time" : sameMeasurement());
            const std::string isOfItsKind =
                table == "positions" ? "" : " AND variable IN (SELECT variable FROM " + fresh("days") + ")";
            return std::format("time BETWEEN {} AND {} AND {}", sqlTime(batch_.first), sqlTime(batch_.last),
                               was.path == now.path ? "true" : "platform IN (FROM platforms)" + isOfItsKind);
        };
        double gone = 0, all = 0;
        for (const std::string table : {"measurements", "positions"}) {
            gone -= countOf("old_" + table);
            database_.run(std::format("INSERT INTO old_{} FROM {} a WHERE {}", table, stored(table, old),
                                      isGone(table)));
            gone += countOf("old_" + table);
            all += countOf(stored(table, old));
        }
        if (gone == 0 && !isWhole) return;
        made_.dropped.push_back(old.id);
        isInDoubt_ |= claim_.isNamedByFile && isRevised && !isWhole && old.origin.path != batch_.origin.path;
        if (!isRevised && !isWhole)
            made_.notes.push_back("It repeats measurements of " + old.origin.path +
                                  ", and takes their place.");
        if (isRevised && gone < all)
            made_.notes.emplace_back(
                "What the earlier file had at other times, or of other platforms, is kept; --replace drops "
                "it.");
        for (const int version : old.correctedIn)
            made_.notes.push_back(
                std::format("The correction of version {} does not apply to its new rows.", version));
        if (gone == all && (isWhole || !old.has("sites") || (isRevised && batch_.has("sites"))))
            return database_.run("INSERT INTO old_sites FROM " + stored("sites", old));
        remainders_.emplace_back([=, this, rest = std::pair(isGone("measurements"), isGone("positions"))] {
            return stageChanged(
                old,
                [&](const std::string& table) {
                    return "FROM " + table + " a WHERE NOT (" + rest.first + ")";
                },
                [&](const std::string& table) {
                    return "FROM " + table + " a WHERE NOT (" + rest.second + ")";
                },
                database_, library_);
        });
    }

    Replacement finish() && {
        const bool isOfSites = !batch_.has("measurements") && !batch_.has("positions");
        const double before = countOf("old_measurements");
        made_.added = batch_.measurementCount;
        if (before > 0 || isOfSites)
            database_.run("CREATE TABLE differences AS " +
                          (isOfSites ? differencesOfSites("old_sites", fresh("sites"))
                                     : differencesOf("old_measurements", fresh("measurements"))));
        for (const auto& [change, count] :
             {std::pair("added", &made_.added), {"removed", &made_.removed}, {"changed", &made_.changed}}) {
            if (before > 0 || isOfSites)
                *count = countOf(std::format("differences WHERE change = '{}'", change));
        }
        if (isInDoubt_ && made_.removed + made_.changed > before / 2)
            throw Error(
                "a file of this name from another folder has other values for the same times, so this may be "
                "another platform or a revision",
                "give --platform with its own name, or --replace");
        const auto differ = [&](const std::string& a, const std::string& b) {
            return countOf(std::format("(FROM {} EXCEPT FROM {} LIMIT 1)", a, b)) > 0;
        };
        made_.changesAnything = made_.added + made_.removed + made_.changed > 0 ||
                                differ(fresh("positions"), "old_positions") ||
                                differ("old_positions", fresh("positions")) ||
                                differ("(SELECT platform, attribute, value FROM " + fresh("sites") + ")",
                                       "(SELECT platform, attribute, value FROM sites)");
        for (size_t n = 0; n < remainders_.size() && made_.changesAnything; ++n)
            made_.remainders.push_back(remainders_[n]());
        return std::move(made_);
    }

private:
    bool sharesPlatform(const Batch& old) const {
        return countOf(std::format("(FROM {} WHERE platform IN (FROM platforms) LIMIT 1)",
                                   stored(old.has("days") ? "days" : "positions", old))) > 0;
    }

    double countOf(const std::string& table) const {
        return database_.number("SELECT count(*) FROM " + table);
    }
    std::string fresh(const std::string& table) const {
        return storedTable(table, {&batch_, 1}, library_.staging());
    }
    std::string stored(const std::string& table, const Batch& old) const {
        return storedTable(table, {&old, 1}, library_.folder() + "/data");
    }

    const Batch& batch_;
    Claim claim_;
    const Database& database_;
    const LibraryWriter& library_;
    std::vector<std::function<Batch()>> remainders_;
    bool isInDoubt_ = false;
    Replacement made_;
};

}  // namespace

Replacement supersede(const Batch& batch, Claim claim, std::span<const Batch> current,
                      const Database& database, const LibraryWriter& library) {
    Superseder superseder(batch, claim, database, library);
    for (const Batch& old : current) superseder.consider(old);
    return std::move(superseder).finish();
}

}  // namespace fluxscope
