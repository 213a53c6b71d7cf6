#include "data/remote/address.h"

#include <charconv>
#include <format>

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
constexpr std::string_view redacted = "REDACTED";

// Signatures and tokens go by many names, or none, so only what is known to be harmless is kept.
std::string shownQuery(std::string_view query) {
    std::vector<std::string> items = split(query, "&");
    for (std::string& item : items) {
        const size_t equals = item.find('=');
        if (!isOneOf(lowerCase(item.substr(0, equals)), {"versionid", "download", "raw", "dl"}))
            item.replace(equals == std::string::npos ? 0 : equals + 1, std::string::npos, redacted);
    }
    return join(items, "&");
}

}  // namespace

std::string schemeOf(std::string_view path) {
    const size_t end = path.find_first_not_of(letters);
    return end != std::string_view::npos && path.substr(end).starts_with("://")
               ? lowerCase(path.substr(0, end))
               : "";
}

Address::Address(std::string_view text) : scheme(schemeOf(text)) {
    text.remove_prefix(std::min(scheme.size() + 3, text.size()));
    // What follows a colon is a port, or else a password, in which people leave "/", "?" and "#" as they are.
    const std::string_view start = text.substr(0, text.find_first_of("/?#"));
    const size_t colon = start.rfind(':');
    const bool hasPort =
        colon != std::string_view::npos && (start.ends_with(']') || parseNumber(start.substr(colon + 1)));
    if (colon != std::string_view::npos && !hasPort && !contains(start, "@") && contains(text, "@")) {
        userInfo = text.substr(0, text.find('@'));
        text.remove_prefix(userInfo.size() + 1);
    }
    if (isWeb()) text = text.substr(0, text.find('#'));
    const size_t mark = text.find('?');
    if (mark != std::string_view::npos &&
        (isWeb() || (scheme != "ssh" && contains(text.substr(mark), "=")))) {
        query = text.substr(mark + 1);
        text = text.substr(0, mark);
    }
    host = text.substr(0, text.find('/'));
    path = text.substr(host.size());
    if (const size_t at = host.rfind('@'); at != std::string::npos) {
        userInfo = host.substr(0, at);
        host.erase(0, at + 1);
    }
}

bool Address::isWeb() const { return !isOneOf(scheme, {"ssh", "s3", "gs"}); }

std::string Address::text() const {
    return scheme + "://" + (userInfo.empty() ? "" : percentEncoded(userInfo, isWeb() ? "%:" : "%:@") + "@") +
           host + path + (query.empty() ? "" : "?" + query);
}

// A token may stand in the place of a user's name, except where that name is needed to log in.
std::string Address::shown() const {
    Address bare = *this;
    bare.userInfo = scheme == "ssh" ? userInfo.substr(0, userInfo.find(':')) : "";
    bare.query = shownQuery(query);
    return bare.text();
}

Address Address::operator/(std::string_view key) const {
    Address child = *this;
    if (!path.ends_with('/')) child.path += '/';
    child.path += isWeb() ? percentEncoded(key) : key;
    return child;
}

Address Address::parent() const {
    Address folder = *this;
    const size_t end = path.find_last_not_of('/');
    folder.path = end == std::string::npos ? "/" : path.substr(0, path.rfind('/', end) + 1);
    return folder;
}

std::string Address::name() const {
    const std::vector<std::string> parts = split(path, "/");
    return parts.empty() ? "" : isWeb() ? percentDecoded(parts.back()) : parts.back();
}

std::string withoutSecrets(const std::string& path) { return isAddress(path) ? Address(path).shown() : path; }

void throwIfRedacted(const Address& address) {
    if (!contains(address.query, redacted)) return;
    throw Error(address.shown() + " was stored without its credentials", "open it by its full address");
}

std::string percentEncoded(std::string_view text, std::string_view kept) {
    std::string result;
    for (const char& c : text) {
        const std::string_view one(&c, 1);
        result += contains(letters, one) || contains("-._~", one) || contains(kept, one)
                      ? std::string(one)
                      : std::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return result;
}

std::string percentDecoded(std::string_view text) {
    std::string result;
    for (size_t at = 0; at < text.size(); ++at) {
        unsigned char code = 0;
        const char* digits = text.data() + at + 1;
        const bool isEscape = text[at] == '%' && at + 2 < text.size() &&
                              std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        result += isEscape ? static_cast<char>(code) : text[at];
        at += isEscape ? 2 : 0;
    }
    return result;
}

}  // namespace fluxscope
