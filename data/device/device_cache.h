// The last tier of streaming: copies of host arrays in a back end's memory, under a byte budget.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "data/device/array.h"

namespace fluxscope {

// Safe to use from several threads: a loader uploads ahead while the render thread draws.
class DeviceCache {
public:
    DeviceCache(Backend backend, size_t budgetBytes) : backend_(backend), budgetBytes_(budgetBytes) {}

    // The copy of `array`, uploaded if need be. It stays valid while the result is held. `owner` keeps the
    // array alive and unchanged; the copy is dropped once the owner is gone.
    template <class T>
    std::shared_ptr<const T> copyOf(const std::shared_ptr<const void>& owner, const Array<T>& array) {
        return std::static_pointer_cast<const T>(copyOf(owner, array.data(), array.bytes()));
    }

    // Uploads ahead of need, but only into free room: what is about to be drawn must not make way for it.
    template <class T>
    void preload(const std::shared_ptr<const void>& owner, const Array<T>& array) {
        if (bytes() + array.bytes() <= budgetBytes_) copyOf(owner, array);
    }

    size_t bytes() const;

private:
    struct Entry {
        std::weak_ptr<const void> owner;
        const void* host;
        std::shared_ptr<const void> copy;
        size_t bytes;
    };

    std::shared_ptr<const void> copyOf(const std::shared_ptr<const void>& owner, const void* host,
                                       size_t bytes);
    size_t heldBytes() const;

    Backend backend_;
    size_t budgetBytes_;
    mutable std::mutex mutex_;
    std::list<Entry> entries_;  // most recently used first
};

}  // namespace fluxscope
