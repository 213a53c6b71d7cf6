#include "data/ssh/profile.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/core/text.h"
#include "data/core/user_folders.h"

namespace fluxscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Profile, host, program, setup, threads, memoryMb, readLimitGb)

namespace {

using nlohmann::json;

constexpr int formatVersion = 1;

void check(const Profile& profile) {
    if (profile.program.empty() || profile.threads < 1 || profile.threads > 256 ||
        !(profile.memoryMb >= 16) || !(profile.readLimitGb >= 0))
        throw Error("the profile of " + profile.host +
                    " needs a program, 1 to 256 threads, and at least 16 MB of memory");
}

std::vector<Profile> loadProfiles() try {
    std::error_code error;
    if (!exists(profilesFile(), error)) return {};
    const json document = json::parse(std::ifstream(profilesFile()));
    if (document.value("fluxscopeProfiles", formatVersion) > formatVersion)
        throw Error("it was saved by a newer Fluxscope");
    std::vector<Profile> profiles = document.at("profiles");
    for (const json& given : document.at("profiles")) {
        for (const auto& [key, value] : given.items()) {
            if (!json(Profile()).contains(key)) throw Error("a profile has no setting " + key);
        }
    }
    std::ranges::for_each(profiles, check);
    return profiles;
} catch (const std::exception& error) {
    throw Error(profilesFile().string() + " is not valid: " + error.what(), "mend it or remove it");
}

}  // namespace

std::string programWord(const Profile& profile) {
    return profile.program.starts_with("~/") ? "~/" + shellWord(profile.program.substr(2))
                                             : shellWord(profile.program);
}

std::filesystem::path profilesFile() {
    return userConfigFolder().empty() ? "" : userConfigFolder() / "profiles.json";
}

Profile profileOf(const std::string& host) {
    const std::vector<Profile> profiles = loadProfiles();
    const auto found = std::ranges::find(profiles, host, &Profile::host);
    return found == profiles.end() ? Profile{host} : *found;
}

void saveProfile(const Profile& profile) {
    check(profile);
    std::vector<Profile> profiles = loadProfiles();
    std::erase_if(profiles, [&](const Profile& other) { return other.host == profile.host; });
    profiles.push_back(profile);
    std::error_code error;
    create_directories(userConfigFolder(), error);
    writeTextAtomically(profilesFile(),
                        json{{"fluxscopeProfiles", formatVersion}, {"profiles", profiles}}.dump(2) + "\n");
}

}  // namespace fluxscope
