// What headings mean. docs/importing.md says how to add to it.
#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace fluxscope {

struct Term {
    std::string heading;  // a plainName(); empty if the term only gives a quantity's range
    std::string network;  // whose files it is for; empty for all
    std::string means;    // a role, "flag of" some quantities, or a quantity
    std::string units;
    double least = NAN;
    double most = NAN;
    double missing = NAN;
};

// What a column may be, other than a variable.
inline const std::vector<std::string> roles = {
    "time",     "end", "year", "month", "day",      "doy",  "hour",     "minute", "second", "hhmm", "seconds",
    "platform", "lon", "lat",  "depth", "pressure", "flag", "variable", "units",  "text",   "skip"};

class Vocabulary {
public:
    // Ours, and before it the library's own, if it has one.
    explicit Vocabulary(const std::string& library);

    // Null if there is none.
    const Term* find(const std::string& heading, const std::string& network) const;
    const Term* rangeOf(const std::string& quantity) const;
    // In any network.
    bool knows(const std::string& heading) const;

    // Changes with the library's own.
    const std::string& digest() const { return digest_; }

private:
    std::vector<Term> terms_;
    std::string digest_;
};

}  // namespace fluxscope
