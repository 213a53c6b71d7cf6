// s3:// and gs://, by GDAL's virtual file systems, which know the usual credentials and endpoints.
#pragma once

#include <functional>
#include <istream>
#include <memory>
#include <optional>

#include "data/remote/fetch.h"

namespace fluxscope {

inline bool isBucket(const Address& address) { return address.scheme == "s3" || address.scheme == "gs"; }

// The web address of an object, signed with the credentials as they are now. Nothing for a Google login that
// cannot sign. Throws a LinkFailure if there are no credentials.
std::optional<std::string> signedUrlOf(const Address& object, const std::string& verb = "GET");

// One attempt through GDAL's own transfers, which take a request more and cannot be cancelled.
Fetched fetchThroughGdal(const Address& object, const std::optional<ByteRange>& range);

// After a redirect, has GDAL find out which region the bucket is in.
void learnRegionOf(const Address& object);

// These try again while that can help. `open` gives the content for each attempt.
void putObject(const Address& object, const std::function<std::unique_ptr<std::istream>()>& open);
void removeObject(const Address& object);

// One attempt.
std::vector<FolderEntry> listBucket(const Address& folder);

}  // namespace fluxscope
