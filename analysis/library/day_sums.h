// The table `days`: what was measured on each local day.
#pragma once

#include <cmath>

#include "analysis/library/slice.h"

namespace fluxscope {

class DaySums {
public:
    // What it reads of a slice, besides the platform.
    static constexpr const char* day = "epoch_us(local_time(time, utc_offset)::DATE) // 86400000000";
    static constexpr const char* step = "step_of(seconds)";

    explicit DaySums(const Slice& slice);

    // Those rows of one variable. `good` is 1, 0, or NaN where that is not known.
    void add(const std::string& variable, const std::string& units, Slice::Rows rows,
             const Slice::Numbers& values, const Slice::Numbers& good);

    // Writes the days that are wanted, and no file if there are none.
    bool write(const std::string& path, const std::function<bool(int day)>& isWanted) const;

private:
    struct Group {
        int platform;
        int day;
        double step;
        auto operator<=>(const Group&) const = default;
    };
    struct Sum {
        uint32_t group = 0;
        int variable = 0;
        double good = 0;
        int64_t count = 0;
        double total = 0;
        double least = INFINITY;
        double most = -INFINITY;
    };

    const Slice::Texts& platforms_;
    std::vector<Group> groups_;
    std::vector<uint32_t> groupOfRow_;
    std::vector<std::string> variables_;
    std::vector<std::string> units_;  // of each of those
    std::vector<Sum> open_;           // three to each group, by `good`
    std::vector<Sum> sums_;
};

}  // namespace fluxscope
