// Keeps the boxes that were computed last, for all threads.
#pragma once

#include <list>
#include <mutex>

#include "data/core/lazy.h"
#include "data/field/derived.h"

namespace fluxscope {

class RecentBoxes {
public:
    // `compute` fills a box of each of `fieldCount` fields, end to end. One box for each core is kept, and
    // more within `mostBytes`.
    RecentBoxes(ReadFunction compute, size_t fieldCount, size_t mostBytes)
        : compute_(std::move(compute)), fieldCount_(fieldCount), mostBytes_(mostBytes) {}

    void read(size_t field, const Box& box, std::span<float> values);

private:
    using Values = Lazy<std::unique_ptr<float[]>>;
    std::shared_ptr<Values> slotFor(const Box& box);

    ReadFunction compute_;
    size_t fieldCount_;
    size_t mostBytes_;
    std::mutex mutex_;
    std::list<std::pair<Box, std::shared_ptr<Values>>> entries_;  // the newest first
    size_t bytes_ = 0;
};

// The same field, of which only whole maps are ever read, a step at a time. They are kept while they are read
// part by part.
FieldPtr byWholeMaps(const FieldPtr& field);

}  // namespace fluxscope
