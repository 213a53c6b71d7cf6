// A value that is made again only when what it depends on changes.
#pragma once

#include <optional>
#include <tuple>

namespace fluxscope {

template <class Value, class... Inputs>
class Memo {
public:
    template <class Make>
    const Value& get(const std::tuple<Inputs...>& inputs, const Make& make) {
        if (inputs_ != inputs) {
            inputs_.reset();
            value_ = make();
            inputs_ = inputs;
        }
        return value_;
    }

private:
    std::optional<std::tuple<Inputs...>> inputs_;
    Value value_{};
};

}  // namespace fluxscope
