// The few calls that we make to the CUDA runtime. Each throws DeviceError when it fails, and always in a
// build without CUDA.
#pragma once

#include <cstddef>
#include <string>

namespace fluxscope::cuda {

// The name of the card that kernels will run on.
std::string usableCard();
size_t freeBytes();

void* allocate(size_t bytes);
void release(void* device) noexcept;

// Both wait for the kernels launched so far.
void upload(void* device, const void* host, size_t bytes);
void download(void* host, const void* device, size_t bytes);

// Through pinned memory on a stream of its own, so that kernels run meanwhile. No kernel may be using
// the destination.
void uploadBesideKernels(void* device, const void* host, size_t bytes);

// Takes a cudaError_t.
void check(int status);

}  // namespace fluxscope::cuda
