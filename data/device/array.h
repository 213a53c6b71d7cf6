// Memory that the kernels of one back end can use.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "data/device/backend.h"

namespace fluxscope {

// Kernels work in whole packets of lanes and fetch 16 bytes at a time, so every block is followed by this
// many bytes that they may read and write.
inline constexpr size_t slackBytes = 512;

// Not initialised.
std::shared_ptr<void> allocate(Backend backend, size_t bytes);
void copyIn(Backend backend, void* to, const void* host, size_t bytes);
void copyOut(Backend backend, void* host, const void* from, size_t bytes);

template <class T>
class Array {
public:
    explicit Array(Backend backend = Backend::Host, size_t size = 0) : backend_(backend) { resize(size); }
    Array(Backend backend, std::span<const T> values) : backend_(backend) { assign(values); }
    Array(Array&&) noexcept = default;
    Array& operator=(Array&&) noexcept = default;

    // The contents are lost if it grows past its largest size so far.
    T* resize(size_t size) {
        if (size > capacity_) {
            block_.reset();
            capacity_ = size_ = 0;
            block_ = allocate(backend_, size * sizeof(T));
            capacity_ = size;
        }
        size_ = size;
        return data();
    }

    T* assign(std::span<const T> values) {
        copyIn(backend_, resize(values.size()), values.data(), values.size_bytes());
        return data();
    }

    std::vector<T> toVector() const {
        std::vector<T> values(size_);
        copyOut(backend_, values.data(), data(), bytes());
        return values;
    }

    T* data() { return static_cast<T*>(block_.get()); }
    const T* data() const { return static_cast<const T*>(block_.get()); }
    size_t size() const { return size_; }
    size_t bytes() const { return size_ * sizeof(T); }
    Backend backend() const { return backend_; }

    // Not for Backend::Cuda.
    std::span<T> span() { return {data(), size_}; }
    std::span<const T> span() const { return {data(), size_}; }

private:
    Backend backend_;
    std::shared_ptr<void> block_;
    size_t size_ = 0;
    size_t capacity_ = 0;
};

}  // namespace fluxscope
