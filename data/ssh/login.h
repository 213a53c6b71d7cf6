// Starts the system's ssh, with `fluxscope serve` on the far side, and says why if that fails.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "data/core/error.h"
#include "data/remote/address.h"
#include "data/ssh/profile.h"

namespace fluxscope {

struct SshTarget {
    // Throws unless the address has a plain user, host and port, which ssh cannot take for anything else.
    explicit SshTarget(const Address& address);

    std::string user;  // these two may be empty
    std::string port;
    std::string host;

    // ssh://user@host:port
    std::string address() const;
};

// On the far side: absolute, or beginning with "~/".
std::string farPathOf(const Address& address);

struct SshProcess {
    pid_t id = -1;
    int channel = -1;  // its standard input and output
    int errors = -1;
};

// Unless it `mayPrompt`, ssh ends at the first question for a password, at any hop, and answers none.
SshProcess startSsh(const SshTarget& target, const Profile& profile, bool mayPrompt);

// Has ssh ask its questions through this program, with askpassMode set, unless the user has their own.
void setAskpass(std::string program);
inline constexpr const char* askpassMode = "FLUXSCOPE_ASKPASS";
// What an askpass program writes to standard error as it ends ssh, rather than let it try an empty password.
inline constexpr const char* noLoginMark = "fluxscope: the login was not completed";

// Why ssh ended before the greeting. Nothing if the network may be to blame.
std::optional<Error> loginFault(const SshTarget& target, const Profile& profile, int waitStatus,
                                const std::string& errors);

Error versionFault(const SshTarget& target, const std::string& farVersion);

// The last line of ssh's errors, in brackets after a space; empty if there is none.
std::string lastWords(const std::string& errors);

}  // namespace fluxscope
