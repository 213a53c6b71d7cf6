// Bytes and listings from https, s3, gs and WebHDFS addresses. Each call tries again while that can help, and
// then throws a LinkFailure. Only the server's own "not found" means that something is absent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/chunks/byte_source.h"
#include "data/core/error.h"
#include "data/remote/address.h"
#include "data/remote/disk_cache.h"

namespace fluxscope {

// The largest object that is fetched whole.
inline constexpr uint64_t mostWholeBytes = uint64_t{1} << 30;

struct Fetched {
    enum Outcome { Found, Absent, Unchanged };

    Outcome outcome = Found;
    uint64_t size = 0;       // of the whole object
    std::string version;     // changes with the object
    bool mayBeKept = false;  // the version is sure to change
    Bytes bytes;             // of the range, as far as the object reaches
    bool isWhole = false;    // then they are of the whole object instead, as its server ignores ranges
};

// Without a range, the whole object. It may be Unchanged only if a version is given.
Fetched fetch(const Address& object, const std::optional<ByteRange>& range,
              const std::string& knownVersion = {});

// The same, but from the disk cache if the server says that the object has not changed.
Fetched fetchOrRecall(const Address& object, const std::optional<ByteRange>& range);

struct FolderEntry {
    std::string name;
    bool isFolder = false;
    uint64_t bytes = 0;  // 0 if not known
};

// In order of name. Over https it takes the links of the server's index page. Nothing if there is no such
// folder.
std::optional<std::vector<FolderEntry>> listRemoteFolder(const Address& folder);

// Tells objects apart in a cache: a bucket of the same name may lie at another endpoint.
std::string placeOf(const Address& object);

[[noreturn]] void throwDenied(const Address& address, const std::string& detail);
[[noreturn]] void throwNoBucket(const Address& address);

// Whether the server answered, and declined. To a mere probe, that may only mean that nothing is there.
inline bool isRefusal(const LinkFailure& failure) {
    return failure.isDenial || failure.error.recovery == Recovery::None;
}

}  // namespace fluxscope
