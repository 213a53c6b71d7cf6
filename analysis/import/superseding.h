// What a new batch takes the place of, so that nothing is counted twice and nothing else is lost.
#pragma once

#include "analysis/library/staging.h"

namespace fluxscope {

struct Replacement {
    std::vector<std::string> dropped;
    std::vector<Batch> remainders;  // of those, staged
    double added = 0;               // measurements, or else facts about sites
    double removed = 0;
    double changed = 0;
    bool changesAnything = false;
    std::vector<std::string> notes;
};

struct Claim {
    bool replacesWholly = false;  // an earlier file of its name, also outside its own time
    bool isNamedByFile = false;   // so an earlier file of its name may be of another platform
};

// `batch` is staged, and `current` are those of the version that it is added to.
Replacement supersede(const Batch& batch, Claim claim, std::span<const Batch> current,
                      const Database& database, const LibraryWriter& library);

}  // namespace fluxscope
