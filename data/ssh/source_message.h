// A source's description as it crosses the wire: all but the values of its fields.
#pragma once

#include "data/source/source.h"
#include "data/ssh/wire.h"

namespace fluxscope {

struct DescribedSource {
    Message message;
    std::vector<FieldPtr> fields;  // as it numbers them
    std::map<std::string, Message>
        largeGrids;  // it holds only their digests, so that the other side can cache them
};

// Of a source opened for Purpose::Serving.
DescribedSource describeSource(const Source& source);

struct FarAccess {
    std::function<Message(const std::string& digest)> largeGrid;
    std::function<void(int field, const Box& box, std::span<float> values)> read;
};

Source sourceFrom(const Message& message, const FarAccess& access);

Message toMessage(const Box& box);
Box boxFrom(const Message& message);

}  // namespace fluxscope
