// How one frame asks for its data. Asking gives what is cached and notes the wish; the wishes then go to the
// stream cache in order of urgency, replacing those of the frame before.
#pragma once

#include <format>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "data/device/device_cache.h"
#include "data/field/field.h"
#include "data/stream/stream_cache.h"

namespace fluxscope {

template <class T>
struct Load {
    std::string key;
    size_t bytes = 0;
    std::function<std::shared_ptr<const T>(const Progress&)> make;
    bool isRemote = false;
};

// Names a field in a key. The load must capture the field, which keeps the address from being used again.
inline std::string keyOf(const FieldPtr& field) {
    return std::format("{}", static_cast<const void*>(field.get()));
}

class Feed {
public:
    enum Urgency {
        First,   // for a first picture of this time
        Second,  // the rest of a coarse picture
        Soon,    // the previews that playback is about to need
        Fine,
        Finishing,  // what is little missed
        Ahead,      // one more for each step further into the future
    };

    // A frame that will be waited for has no use for coarse levels or for the steps ahead.
    Feed(StreamCache& cache, bool finalOnly, bool isPlaying)
        : cache_(cache), finalOnly_(finalOnly), isPlaying_(isPlaying) {}

    bool finalOnly() const { return finalOnly_; }
    bool isPlaying() const { return isPlaying_; }
    size_t budgetBytes() const { return cache_.budgetBytes(); }

    // Null until it has arrived. Throws what the load threw; but while a link is down, the picture stays as
    // it is.
    template <class T>
    std::shared_ptr<const T> get(const Load<T>& load, Urgency urgency) {
        wish(load, urgency, false);
        auto value = std::static_pointer_cast<const T>(find(load.key));
        complete_ = complete_ && value;
        return value;
    }

    template <class T>
    void prefetch(const Load<T>& load, int urgency) {
        if (!finalOnly_) wish(load, urgency, true);
    }

    template <class T>
    bool holds(const Load<T>& load) const {
        return cache_.holds(load.key);
    }

    // Whether every get() so far was answered.
    bool isComplete() const { return complete_; }

    const std::optional<Error>& linkFault() const { return linkFault_; }

    void send();

private:
    template <class T>
    void wish(const Load<T>& load, int urgency, bool isPrefetch) {
        wishes_.push_back(
            {urgency,
             {load.key, load.bytes, load.make, isPrefetch, load.isRemote, std::min<int>(urgency, Ahead)}});
    }
    std::shared_ptr<const void> find(const std::string& key);

    StreamCache& cache_;
    bool finalOnly_;
    bool isPlaying_;
    bool complete_ = true;
    std::optional<Error> linkFault_;
    std::vector<std::pair<int, StreamCache::Request>> wishes_;
};

// Where a back end's kernels find cached arrays: in place for the CPU, uploaded for CUDA.
class Residence {
public:
    // Throws DeviceError if the GPU cannot be used.
    explicit Residence(Backend backend);

    Backend backend() const { return backend_; }
    // In one volume: on the CPU for the sake of the frame rate, on a GPU for that of its memory.
    double mostVoxels() const { return mostVoxels_; }

    // Valid while the result is held.
    template <class T>
    std::shared_ptr<const T> of(const std::shared_ptr<const void>& owner, const Array<T>& array) const {
        return uploads_ ? uploads_->copyOf(owner, array) : std::shared_ptr<const T>(owner, array.data());
    }

    // For loads to call, so that uploads overlap drawing. It does not keep the GPU's memory alive.
    auto preloader() const {
        return [weak = std::weak_ptr(uploads_)](const std::shared_ptr<const void>& owner, const auto& array) {
            if (const auto uploads = weak.lock()) uploads->preload(owner, array);
        };
    }

private:
    Backend backend_;
    double mostVoxels_ = 4e7;
    std::shared_ptr<DeviceCache> uploads_;
};

}  // namespace fluxscope
