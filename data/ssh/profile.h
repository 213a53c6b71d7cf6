// How Fluxscope runs on an SSH host. How to log in there is for the user's own SSH configuration to say.
#pragma once

#include <filesystem>
#include <string>

namespace fluxscope {

struct Profile {
    std::string host;                   // as in the address, without user and port
    std::string program = "fluxscope";  // or its path there
    std::string setup;                  // lines for a login shell, such as "module load fluxscope"
    int threads = 4;
    double memoryMb = 1000;
    double readLimitGb = 50;  // an operation that would read more belongs in a job
    bool operator==(const Profile&) const = default;
};

// Its program, for a shell.
std::string programWord(const Profile& profile);

std::filesystem::path profilesFile();

// The defaults if the host has none. Both throw if the file is not valid.
Profile profileOf(const std::string& host);
void saveProfile(const Profile& profile);

}  // namespace fluxscope
