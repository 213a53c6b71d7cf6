// Where the user's caches and settings lie, by the XDG convention. Both are empty if the user has no home.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace fluxscope {

inline std::filesystem::path userFolder(const char* variable, const char* underHome) {
    const char* named = std::getenv(variable);
    const char* home = std::getenv("HOME");
    if (named && *named == '/') return std::filesystem::path(named) / "fluxscope";
    return home && *home == '/' ? std::filesystem::path(home) / underHome / "fluxscope" : "";
}

inline std::filesystem::path userCacheFolder() { return userFolder("XDG_CACHE_HOME", ".cache"); }
inline std::filesystem::path userStateFolder() { return userFolder("XDG_STATE_HOME", ".local/state"); }
inline std::filesystem::path userConfigFolder() { return userFolder("XDG_CONFIG_HOME", ".config"); }

}  // namespace fluxscope
