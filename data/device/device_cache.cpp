#include "data/device/device_cache.h"

#include <algorithm>

#include "data/device/cuda_runtime.h"

namespace fluxscope {

std::shared_ptr<const void> DeviceCache::copyOf(const std::shared_ptr<const void>& owner, const void* host,
                                                size_t bytes) {
    std::unique_lock lock(mutex_);
    std::erase_if(entries_, [](const Entry& entry) { return entry.owner.expired(); });
    if (const auto found = std::ranges::find(entries_, host, &Entry::host); found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
        return found->copy;
    }
    while (!entries_.empty() && heldBytes() + bytes > budgetBytes_) entries_.pop_back();
    lock.unlock();

    const std::shared_ptr<void> copy = allocate(backend_, bytes);
    if (backend_ == Backend::Cuda) {
        cuda::uploadBesideKernels(copy.get(), host, bytes);
    } else {
        copyIn(backend_, copy.get(), host, bytes);
    }

    lock.lock();
    entries_.push_front({owner, host, copy, bytes});
    return copy;
}

size_t DeviceCache::bytes() const {
    const std::scoped_lock lock(mutex_);
    return heldBytes();
}

size_t DeviceCache::heldBytes() const {
    size_t total = 0;
    for (const Entry& entry : entries_) total += entry.bytes;
    return total;
}

}  // namespace fluxscope
