#include "analysis/import/vocabulary.h"

#include <algorithm>

#include "data/core/atomic_file.h"
#include "data/core/process.h"
#include "data/remote/disk_cache.h"
#include "data/table/cells.h"
#include "data/table/text_table.h"

namespace fluxscope {
namespace {

void read(const std::string& path, std::vector<Term>& terms) {
    const TextTable table(path, {"means"}, true);
    const auto texts = [&](const char* name) {
        return table.has({name}) ? table.texts({name}) : std::vector<std::string>(table.rowCount());
    };
    const auto numbers = [&](const char* name) {
        return table.has({name}) ? table.numbers({name}) : std::vector<double>(table.rowCount(), NAN);
    };
    const auto headings = table.texts({"heading"}), networks = texts("network"), means = texts("means"),
               units = texts("units");
    const auto least = numbers("least"), most = numbers("most"), missing = numbers("missing");
    for (size_t n = 0; n < headings.size(); ++n)
        terms.push_back(
            {plainName(headings[n]), networks[n], means[n], units[n], least[n], most[n], missing[n]});
}

}  // namespace

Vocabulary::Vocabulary(const std::string& library) {
    if (const auto own = textIn(library + "/vocabulary.csv")) {
        read(library + "/vocabulary.csv", terms_);
        digest_ = digestOf(*own);
    }
    const auto ownCount = std::ssize(terms_);
    read(ownResource("vocabulary.csv"), terms_);
    std::stable_partition(terms_.begin() + ownCount, terms_.end(),
                          [](const Term& term) { return !term.network.empty(); });
}

const Term* Vocabulary::find(const std::string& heading, const std::string& network) const {
    const auto found = std::ranges::find_if(terms_, [&](const Term& term) {
        return term.heading == heading && !heading.empty() &&
               (term.network.empty() || term.network == network ||
                (term.network == "fluxnet" && network == "tower"));
    });
    return found == terms_.end() ? nullptr : &*found;
}

const Term* Vocabulary::rangeOf(const std::string& quantity) const {
    const auto found = std::ranges::find_if(terms_, [&](const Term& term) {
        return term.means == quantity && !(std::isnan(term.least) && std::isnan(term.most));
    });
    return found == terms_.end() ? nullptr : &*found;
}

bool Vocabulary::knows(const std::string& heading) const {
    return !heading.empty() && std::ranges::count(terms_, heading, &Term::heading) > 0;
}

}  // namespace fluxscope
