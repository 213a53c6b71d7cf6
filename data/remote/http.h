// One HTTP request, from any thread. All share one pool of connections.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/remote/disk_cache.h"

namespace fluxscope {

struct HttpRequest {
    std::string url;
    std::string host;  // as notices name it
    std::vector<std::string> headers;
    uint64_t mostBytes = 0;  // a longer body is not fetched
};

struct HttpReply {
    long status = 0;
    std::map<std::string, std::string> headers;  // by their names in lower case
    std::string finalUrl;                        // after redirects
    Bytes body;
    bool isTooLong = false;

    // Empty if absent.
    std::string header(const std::string& name) const;
    std::string_view text() const { return {reinterpret_cast<const char*>(body.data()), body.size()}; }
};

// Opens some connections to the address's server while a first request is on its way, for the many that
// follow it. They carry no credentials. It does so once for each server, and does not wait.
void connectAhead(const std::string& url);

// With GDAL's settings for proxies, certificates and credentials. Throws a Setback if no whole reply comes, a
// LinkFailure if none ever will, and Cancelled.
HttpReply httpGet(const HttpRequest& request);

}  // namespace fluxscope
