// The answers of `fluxscope serve`: it holds sources open for the other side, and reads and runs on them.
#pragma once

#include <mutex>

#include "data/ssh/source_message.h"

namespace fluxscope {

// Safe to use from many threads at once.
class FarSide {
public:
    // Null if the request's source has changed since it was opened.
    Message answer(const Message& request, const Progress& progress);

    void close(uint64_t source);

private:
    struct Open {
        SourcePtr source;
        DescribedSource described;
        std::string stamp;
    };

    Message open(const Message& request, const Progress& progress);
    std::shared_ptr<const Open> find(const Message& request);

    std::mutex mutex_;
    std::map<uint64_t, std::shared_ptr<const Open>> sources_;
};

}  // namespace fluxscope
