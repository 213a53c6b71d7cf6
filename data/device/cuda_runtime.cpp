#include "data/device/cuda_runtime.h"

#include "data/device/backend.h"

#ifdef FLUXSCOPE_HAS_CUDA

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

namespace fluxscope::cuda {
namespace {

// Two pinned blocks: the CPU fills one while the other is on its way. They live as long as the process,
// because the runtime may be gone by the time that static objects are destroyed.
class UploadStream {
public:
    UploadStream() {
        check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
        for (Block& block : blocks_) {
            check(cudaMallocHost(&block.pinned, blockBytes));
            check(cudaEventCreateWithFlags(&block.sent, cudaEventDisableTiming));
        }
    }

    void send(std::byte* device, const std::byte* host, size_t bytes) {
        const std::scoped_lock lock(mutex_);
        for (size_t done = 0; done < bytes; done += blockBytes) {
            const Block& block = blocks_[done / blockBytes % blocks_.size()];
            const size_t size = std::min(blockBytes, bytes - done);
            check(cudaEventSynchronize(block.sent));
            std::memcpy(block.pinned, host + done, size);
            check(cudaMemcpyAsync(device + done, block.pinned, size, cudaMemcpyHostToDevice, stream_));
            check(cudaEventRecord(block.sent, stream_));
        }
        check(cudaStreamSynchronize(stream_));
    }

private:
    static constexpr size_t blockBytes = size_t{8} << 20;
    struct Block {
        void* pinned = nullptr;
        cudaEvent_t sent = nullptr;
    };

    std::mutex mutex_;
    cudaStream_t stream_ = nullptr;
    std::array<Block, 2> blocks_;
};

}  // namespace

void check(int status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // so that the next call does not report this one's failure
    switch (status) {
        case cudaErrorMemoryAllocation:
            throw DeviceError("GPU memory is full", "close other programs that use the GPU");
        case cudaErrorNoDevice:
            throw DeviceError("no NVIDIA GPU");
        case cudaErrorInsufficientDriver:
            throw DeviceError("no NVIDIA driver for CUDA 13");
        default:
            throw DeviceError(std::string("CUDA failed (") +
                              cudaGetErrorString(static_cast<cudaError_t>(status)) + ")");
    }
}

std::string usableCard() {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, 0));
    if (card.major * 10 + card.minor < 75)
        throw DeviceError(std::string(card.name) + " is older than Turing");
    return card.name;
}

size_t freeBytes() {
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return free;
}

void* allocate(size_t bytes) {
    void* device = nullptr;
    check(cudaMalloc(&device, bytes));
    return device;
}

void release(void* device) noexcept { cudaFree(device); }

void upload(void* device, const void* host, size_t bytes) {
    check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
}

void download(void* host, const void* device, size_t bytes) {
    check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
}

void uploadBesideKernels(void* device, const void* host, size_t bytes) {
    static UploadStream stream;
    stream.send(static_cast<std::byte*>(device), static_cast<const std::byte*>(host), bytes);
}

}  // namespace fluxscope::cuda

#else

namespace fluxscope::cuda {
namespace {
[[noreturn]] void refuse() { throw DeviceError("built without CUDA"); }
}  // namespace

void check(int) { refuse(); }
std::string usableCard() { refuse(); }
size_t freeBytes() { refuse(); }
void* allocate(size_t) { refuse(); }
void release(void*) noexcept {}
void upload(void*, const void*, size_t) { refuse(); }
void download(void*, const void*, size_t) { refuse(); }
void uploadBesideKernels(void*, const void*, size_t) { refuse(); }

}  // namespace fluxscope::cuda

#endif
