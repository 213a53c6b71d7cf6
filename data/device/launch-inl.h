// Runs one of a variant of kernels over all its elements. Included after the kernels, once for each back end.

namespace fluxscope::lanes::FLUXSCOPE_TARGET {

#ifdef __CUDACC__

template <class Kernel>
__global__ void runThreads(const __grid_constant__ Kernel kernel, int count) {
    const int element = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (element < count) run<OneLane>(kernel, element);
}

template <class L, class Kernel>
void runAll(const Kernel& kernel) {
    constexpr int threads = 128;
    const int count = kernel.count();
    if (count == 0) return;
    runThreads<<<(count - 1) / threads + 1, threads>>>(kernel, count);
    cuda::check(cudaGetLastError());
}

#else

template <class L, class Kernel>
void runRange(const Kernel& shared, int begin, int end) {
    const Kernel kernel = shared;  // a copy that the kernel's stores cannot alias
    for (int first = begin; first < end; first += L::count) run<L>(kernel, first);
}

template <class L, class Kernel>
void runAll(const Kernel& kernel) {
    static_assert(Kernel::grain % widestPacket == 0);
    parallelFor(kernel.count(), Kernel::grain, [&](int begin, int end) { runRange<L>(kernel, begin, end); });
}

#endif

template <class L, class... Kernels>
void runAll(const std::variant<Kernels...>& kernel) {
    std::visit([](const auto& one) { runAll<L>(one); }, kernel);
}

}  // namespace fluxscope::lanes::FLUXSCOPE_TARGET
