#include "data/remote/fetch.h"

#include <cpl_string.h>
#include <curl/curl.h>

#include <cstring>
#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "data/core/text.h"
#include "data/remote/buckets.h"
#include "data/remote/http.h"
#include "data/remote/link.h"

namespace fluxscope {
namespace {

constexpr uint64_t mostListingBytes = uint64_t{64} << 20;
// The most that a server may send in place of a range.
constexpr uint64_t mostUnaskedBytes = uint64_t{64} << 20;

// Only an ETag can be asked about: If-Modified-Since would miss a file that an older one has replaced.
constexpr std::string_view tagCondition = "If-None-Match: ";

bool isWebHdfs(const Address& address) { return isOneOf(address.scheme, {"webhdfs", "swebhdfs"}); }

// Spaces and the like, as people paste them.
std::string webUrlOf(Address address) {
    address.path = percentEncoded(address.path, "/%!$&'()*+,;=:@");
    return address.text();
}

// With GDAL's settings for the user and the delegation token.
std::string webHdfsUrlOf(Address address, const std::string& operation) {
    address.scheme = address.scheme == "webhdfs" ? "http" : "https";
    if (!address.path.starts_with("/webhdfs/v1/")) address.path.insert(0, "/webhdfs/v1");
    address.query += (address.query.empty() ? "op=" : "&op=") + operation;
    for (const auto& [option, name] :
         {std::pair("WEBHDFS_USERNAME", "&user.name="), std::pair("WEBHDFS_DELEGATION", "&delegation=")}) {
        if (const char* value = CPLGetConfigOption(option, nullptr))
            address.query += name + percentEncoded(value, "");
    }
    return webUrlOf(address);
}

// The <Code> of a bucket's refusal, such as ExpiredToken. Its message may quote a key.
std::string bucketCodeOf(const HttpReply& reply) {
    const std::string_view text = reply.text();
    const size_t start = text.find("<Code>");
    return start == std::string_view::npos
               ? ""
               : percentEncoded(
                     text.substr(start + 6, std::min<size_t>(text.find('<', start + 1) - start - 6, 40)));
}

Seconds retryAfter(const HttpReply& reply) {
    const std::string wish = reply.header("retry-after");
    return Seconds(parseNumber(wish).value_or(curl_getdate(wish.c_str(), nullptr) - std::time(nullptr)));
}

// Throws for the statuses that mean the same whatever was asked.
HttpReply ask(const Address& address, HttpRequest request) {
    request.host = address.host;
    HttpReply reply = httpGet(request);
    const long status = reply.status;
    const std::string code = isBucket(address) && status >= 300 ? bucketCodeOf(reply) : "";
    if ((status >= 500 && status != 501) || status == 429 || status == 408 || code == "RequestTimeout")
        throw Setback{"answered " + std::to_string(status) + (status == 429 ? ", too many requests" : ""),
                      retryAfter(reply)};
    if (code == "PermanentRedirect" || code.starts_with("Authorization")) {
        learnRegionOf(address);
        throw Setback{"lies in another region than AWS_REGION says"};
    }
    if (status == 401 || status == 403 || contains(code, "Token"))
        throwDenied(address, " (" + (code.empty() ? std::to_string(status) : code) + ")");
    const auto nameIn = [](const std::string& url) { return Address(url).name(); };
    if (contains(reply.header("content-type"), "html") && status == 200 &&
        nameIn(reply.finalUrl) != nameIn(request.url))
        throwDenied(address, " (it leads to another page, such as a login)");
    if (code == "NoSuchBucket") throwNoBucket(address);
    return reply;
}

// Throws if it is neither that nor a success.
bool isNotFound(const HttpReply& reply, const Address& address) {
    if (reply.status == 404 || reply.status == 410) return true;
    if (reply.status == 200 || reply.status == 206) return false;
    throw LinkFailure(Error(std::format("{} answered {} for {}", address.host, reply.status, address.shown()),
                            "check the address"),
                      Recovery::None);
}

// A time stamp counts in seconds, and so does nginx's ETag: it cannot vouch for an object that is that new.
void noteVersion(const HttpReply& reply, const Address& object, Fetched& fetched) {
    const std::string tag = reply.header("etag");
    const std::string modified = reply.header("last-modified");
    fetched.version = tag.empty() ? modified : std::string(tagCondition) + tag;
    const bool isNew =
        !isBucket(object) && !modified.empty() &&
        curl_getdate(reply.header("date").c_str(), nullptr) < curl_getdate(modified.c_str(), nullptr) + 2;
    fetched.mayBeKept =
        !fetched.version.empty() && !isNew && !contains(reply.header("cache-control"), "no-store");
}

Fetched fetchByHttp(const Address& object, const std::string& url, const std::optional<ByteRange>& range,
                    const std::string& knownVersion) {
    HttpRequest request = {.url = url,
                           .mostBytes = range ? std::max(range->length, mostUnaskedBytes) : mostWholeBytes};
    if (range) request.headers.push_back(std::format("Range: bytes={}-{}", range->offset, range->end() - 1));
    if (knownVersion.starts_with(tagCondition)) request.headers.push_back(knownVersion);
    HttpReply reply = ask(object, request);
    if (reply.status == 304 && !knownVersion.empty()) return {.outcome = Fetched::Unchanged};
    if (reply.status == 416) return {};  // it is empty, or shorter than it was
    if (isNotFound(reply, object)) return {.outcome = Fetched::Absent};
    if (reply.isTooLong && range) {
        throw LinkFailure(
            Error(object.host + " ignores byte ranges, and " + object.shown() + " is over 64 MiB",
                  "download it, or open it by ssh://"),
            Recovery::None);
    }
    if (reply.isTooLong)
        throw LinkFailure(Error(object.shown() + " is over 1 GiB, too large for one chunk"), Recovery::None);

    Fetched fetched = {.size = reply.body.size(), .isWhole = reply.status != 206};
    if (!fetched.isWhole) {
        // bytes FIRST-LAST/SIZE
        const std::string span = reply.header("content-range");
        fetched.size = std::clamp(parseNumber(span.substr(span.find('/') + 1)).value_or(0), 0.0, 0x1p53);
        const uint64_t end = range ? std::min(range->end(), fetched.size) : 0;
        if (!range || !span.starts_with(std::format("bytes {}-{}/", range->offset, end - 1)) ||
            reply.body.size() != end - range->offset)
            throw Setback{"sent other bytes than were asked for"};
    }
    noteVersion(reply, object, fetched);
    fetched.bytes = std::move(reply.body);
    return fetched;
}

nlohmann::json jsonOf(const HttpReply& reply) {
    nlohmann::json parsed = nlohmann::json::parse(reply.text(), nullptr, false);
    if (!parsed.is_object()) throw Setback{"does not answer as WebHDFS does"};
    return parsed;
}

// A read says nothing of the file, so its status is asked after it: a change in between then shows.
Fetched fetchByWebHdfs(const Address& object, const std::optional<ByteRange>& range,
                       const std::string& knownVersion) {
    const auto askStatus = [&] {
        const HttpReply reply =
            ask(object, {.url = webHdfsUrlOf(object, "GETFILESTATUS"), .mostBytes = mostListingBytes});
        const nlohmann::json status =
            isNotFound(reply, object) ? nlohmann::json() : jsonOf(reply).at("FileStatus");
        if (status.is_null() || status.at("type") != "FILE") return Fetched{.outcome = Fetched::Absent};
        return Fetched{.size = status.at("length"),
                       .version = status.at("modificationTime").dump() + " " + status.at("length").dump(),
                       .mayBeKept = true};
    };
    if (!knownVersion.empty() && askStatus().version == knownVersion) return {.outcome = Fetched::Unchanged};
    const std::string open =
        range ? std::format("OPEN&offset={}&length={}", range->offset, range->length) : "OPEN";
    HttpReply reply = ask(object, {.url = webHdfsUrlOf(object, open), .mostBytes = mostWholeBytes});
    Fetched fetched = askStatus();
    if (fetched.outcome != Fetched::Found) return fetched;
    const uint64_t expected =
        range ? std::min(range->end(), fetched.size) - std::min(range->offset, fetched.size) : fetched.size;
    if (reply.status != 200 || reply.body.size() != expected)
        throw Setback{"sent other bytes than were asked for"};
    fetched.bytes = std::move(reply.body);
    return fetched;
}

using Listing = std::optional<std::vector<FolderEntry>>;

Listing listWebHdfs(const Address& folder) {
    const HttpReply reply =
        ask(folder, {.url = webHdfsUrlOf(folder, "LISTSTATUS"), .mostBytes = mostListingBytes});
    if (isNotFound(reply, folder)) return {};
    std::vector<FolderEntry> entries;
    const nlohmann::json listing = jsonOf(reply);
    for (const nlohmann::json& status : listing.at("FileStatuses").at("FileStatus"))
        entries.push_back({status.at("pathSuffix"), status.at("type") == "DIRECTORY", status.at("length")});
    return entries;
}

// Links to anywhere but straight into the folder are not followed.
Listing listIndexPage(const Address& folder) {
    const Address page = folder / "";
    const HttpReply reply = ask(folder, {.url = webUrlOf(page), .mostBytes = mostListingBytes});
    if (isNotFound(reply, folder) || reply.isTooLong || !contains(reply.header("content-type"), "html"))
        return {};
    std::set<std::string> links;
    const std::string_view text = reply.text();
    const std::string lower = lowerCase(text);
    for (size_t at = 0; (at = lower.find("href=\"", at)) != std::string::npos;) {
        at += 6;
        std::string_view link = text.substr(at, text.find('"', at) - at);
        const bool leadsElsewhere =
            link.substr(0, link.find('/')).ends_with(':') || link.starts_with("mailto:");
        for (const std::string_view start : {std::string_view(page.path), std::string_view("./")})
            link.remove_prefix(link.starts_with(start) ? start.size() : 0);
        const std::unique_ptr<char, decltype(&VSIFree)> unescaped(
            CPLUnescapeString(std::string(link).c_str(), nullptr, CPLES_XML), VSIFree);
        const std::string name = percentDecoded(unescaped.get());
        if (!leadsElsewhere && std::strpbrk(unescaped.get(), "?#") == nullptr &&
            name.find('/') >= name.size() - 1)
            links.insert(name);
    }
    std::vector<FolderEntry> entries;
    entries.reserve(links.size());
    for (const std::string& link : links)
        entries.push_back({link.substr(0, link.find('/')), link.ends_with('/')});
    return entries;
}

template <class Attempt>
auto persevering(const Address& address, const Attempt& attempt) {
    throwIfRedacted(address);
    decltype(attempt()) result;
    persevere(address.host, [&] {
        try {
            result = attempt();
        } catch (const nlohmann::json::exception&) {
            throw Setback{"does not answer as WebHDFS does"};
        }
    });
    return result;
}

}  // namespace

// Programs that renew a bucket's credentials rewrite their file, so trying again can help. A web server may
// lock an account that is tried too often.
void throwDenied(const Address& address, const std::string& detail) {
    LinkFailure denial(Error(address.host + " refuses access to " + address.shown() + detail,
                             "check your credentials, or renew them if they have expired"),
                       isBucket(address) ? Recovery::Retry : Recovery::Reconnect);
    denial.isDenial = true;
    throw denial;
}

void throwNoBucket(const Address& address) {
    throw LinkFailure(Error("there is no bucket " + address.host, "check the address"), Recovery::None);
}

Fetched fetch(const Address& object, const std::optional<ByteRange>& range, const std::string& knownVersion) {
    return persevering(object, [&] {
        if (isWebHdfs(object)) return fetchByWebHdfs(object, range, knownVersion);
        const std::optional<std::string> url = isBucket(object) ? signedUrlOf(object) : webUrlOf(object);
        if (url) connectAhead(*url);
        return url ? fetchByHttp(object, *url, range, knownVersion) : fetchThroughGdal(object, range);
    });
}

Fetched fetchOrRecall(const Address& object, const std::optional<ByteRange>& range) {
    const std::string key = std::format("latest {} {}", placeOf(object), range ? range->end() : 0);
    std::optional<CachedEntry> kept = findOnDisk(key);
    const size_t gap = kept ? kept->label.find(' ') : 0;
    const std::string version = kept ? kept->label.substr(gap + 1) : "";
    Fetched fetched = fetch(object, range, version);
    if (fetched.outcome == Fetched::Unchanged) {
        const uint64_t size = std::stoull(kept->label);
        const bool isWhole = kept->bytes.size() == size;
        return {Fetched::Found, size, version, true, std::move(kept->bytes), isWhole};
    }
    // It can only be recalled if the server can be asked about its version.
    if (fetched.mayBeKept && (isWebHdfs(object) || fetched.version.starts_with(tagCondition)))
        keepOnDisk(key, std::format("{} {}", fetched.size, fetched.version), fetched.bytes);
    return fetched;
}

std::string placeOf(const Address& object) {
    const char* endpoint =
        CPLGetConfigOption(object.scheme == "s3" ? "AWS_S3_ENDPOINT" : "CPL_GS_ENDPOINT", "");
    return (isBucket(object) ? endpoint : "") + object.text();
}

std::optional<std::vector<FolderEntry>> listRemoteFolder(const Address& folder) {
    Listing entries = persevering(folder, [&]() -> Listing {
        if (!isBucket(folder)) return isWebHdfs(folder) ? listWebHdfs(folder) : listIndexPage(folder);
        const std::vector<FolderEntry> found = listBucket(folder);
        return found.empty() ? Listing() : found;
    });
    if (!entries) return {};
    std::erase_if(*entries, [](const FolderEntry& entry) {
        return isOneOf(entry.name, {"", ".", ".."}) || contains(entry.name, "/");
    });
    std::ranges::sort(*entries, {}, &FolderEntry::name);
    return entries;
}

}  // namespace fluxscope
