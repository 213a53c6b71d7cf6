// Addresses of remote sources, such as https://host/run.nc and ssh://host/path.
#pragma once

#include <string>
#include <string_view>

namespace fluxscope {

// In lower case; empty for a local path.
std::string schemeOf(std::string_view path);

inline bool isAddress(std::string_view path) { return !schemeOf(path).empty(); }

// Only web addresses have percent escapes. In the others "%" is itself, and "?" belongs to a glob, unless a
// bucket's has an "=" after it.
struct Address {
    explicit Address(std::string_view text);

    std::string scheme;
    std::string userInfo;
    std::string host;  // with its port; the bucket of s3 and gs
    std::string path;  // empty, or from its slash on
    std::string query;

    bool isWeb() const;
    std::string text() const;
    // To show, and to record.
    std::string shown() const;

    // `key` is plain text, and may have slashes.
    Address operator/(std::string_view key) const;
    Address parent() const;
    // The last part of the path, as plain text.
    std::string name() const;
};

// A path as it may be shown or stored: an address loses its password, and the values of its query.
std::string withoutSecrets(const std::string& path);

// Throws if withoutSecrets() has taken something from it that the server needs.
void throwIfRedacted(const Address& address);

// All but letters, digits, "-._~" and `kept` as percent escapes.
std::string percentEncoded(std::string_view text, std::string_view kept = "/");
std::string percentDecoded(std::string_view text);

}  // namespace fluxscope
