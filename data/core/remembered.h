// Results that are kept by key, for one thread.
#pragma once

#include <map>

namespace fluxscope {

// Computes each result once. A failure is not kept, as it is quick to meet again.
template <class Key, class Value, class Make>
Value remembered(std::map<Key, Value>& known, const Key& key, const Make& make) {
    const auto found = known.find(key);
    return found != known.end() ? found->second : known.emplace(key, make()).first->second;
}

}  // namespace fluxscope
