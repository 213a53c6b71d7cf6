// An operation run in parts by separate processes, and their merge. They meet only on a shelf: a folder, or
// one in a bucket.
#pragma once

#include "analysis/operation/spread.h"

namespace fluxscope {

struct Part {
    int number = 1;  // from 1
    int count = 1;

    // On the shelf, once all its pieces are there.
    std::string mark() const { return "done-" + std::to_string(number) + "-of-" + std::to_string(count); }
};

// "3/8".
Part partFromText(const std::string& text);

// Changes with the local files that the path stands for.
std::string stampOf(const std::string& path);

// Changes with the invocation, its local inputs and this program, so that no stale piece is merged. Take it
// before the inputs are opened.
std::string identityOf(Invocation invocation);

// Pieces that are there already are kept.
void runPart(const Spread& spread, const std::string& identity, Part part, const std::string& shelf,
             const Progress& progress);

// Throws, naming the parts, if any piece is missing.
Result mergeParts(const Spread& spread, const std::string& identity, int partCount, const std::string& shelf,
                  const Progress& progress);

// "2, 5-7".
std::string numbersText(std::span<const int> numbers);

}  // namespace fluxscope
