#include "render/layers/feed.h"

#include <algorithm>

#include "data/device/cuda_runtime.h"

namespace fluxscope {

std::shared_ptr<const void> Feed::find(const std::string& key) try {
    return cache_.find(key);
} catch (const LinkFailure& failure) {
    if (finalOnly_) throw;
    if (failure.error.recovery == Recovery::None) throw Error(failure.error);
    linkFault_ = failure.error;
    return nullptr;
}

void Feed::send() {
    std::ranges::stable_sort(wishes_, {}, [](const auto& wish) { return wish.first; });
    std::vector<StreamCache::Request> requests;
    requests.reserve(wishes_.size());
    for (auto& [urgency, request] : wishes_) requests.push_back(std::move(request));
    cache_.want(std::move(requests));
}

Residence::Residence(Backend backend) : backend_(backend) {
    if (backend != Backend::Cuda) return;
    // Half is for uploaded steps, and a quarter for the volume on show at 5 bytes a voxel; the rest is for
    // the light buffer and the particles.
    const size_t freeBytes = cuda::freeBytes();
    uploads_ = std::make_shared<DeviceCache>(backend, freeBytes / 2);
    mostVoxels_ = std::min(freeBytes / 20.0, 3e8);
}

}  // namespace fluxscope
