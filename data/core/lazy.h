// A value that is made on first use, from any thread.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace fluxscope {

template <class T>
class Lazy {
public:
    // If `make` throws, the next call tries again.
    template <class Make>
    const T& get(const Make& make) const {
        if (!ready_.load(std::memory_order_acquire)) {
            const std::scoped_lock lock(mutex_);
            if (!value_) value_.emplace(make());
            ready_.store(true, std::memory_order_release);
        }
        return *value_;
    }

    // Null until it is made.
    const T* find() const { return ready_.load(std::memory_order_acquire) ? &*value_ : nullptr; }

private:
    mutable std::atomic<bool> ready_ = false;
    mutable std::mutex mutex_;
    mutable std::optional<T> value_;
};

}  // namespace fluxscope
