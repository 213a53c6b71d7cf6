#include "data/ssh/login.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <format>
#include <map>
#include <regex>

#include "data/core/text.h"
#include "data/core/version.h"
#include "data/ssh/wire.h"

namespace fluxscope {
namespace {

std::string askpassProgram;

// A script in memory. BatchMode does not reach the ssh that a jump host is given to.
const std::string& refusingAskpass() {
    static const std::string path = [] {
        const std::string script = std::format("#!/bin/sh\necho '{}' >&2\nkill $PPID\nexit 1\n", noLoginMark);
        const int file = memfd_create("askpass", MFD_CLOEXEC);
        const bool written = write(file, script.data(), script.size()) == script.size();
        return written ? std::format("/proc/{}/fd/{}", getpid(), file) : "/bin/false";
    }();
    return path;
}

// Only the profile's own words are in it. `module` exists only in a login shell, and its set-up must not eat
// the requests that already wait on standard input.
std::string farCommand(const Profile& profile) {
    // A command that ssh starts often lacks the folder that people install into.
    const std::string serve =
        std::format("PATH=\"$PATH:$HOME/.local/bin\"; exec {} serve --threads {} --memory {}",
                    programWord(profile), profile.threads, numberText(profile.memoryMb));
    if (trimmed(profile.setup).empty()) return "exec sh -c " + shellWord(serve);
    // On one line, for the sake of csh.
    std::string script = "{ :; ";
    for (const std::string& line : split(profile.setup, "\r\n")) script += "eval " + shellWord(line) + "; ";
    return "exec bash -lc " + shellWord(script + "} </dev/null >&2; " + serve);
}

std::vector<std::string> argumentsOf(const SshTarget& target, const Profile& profile, bool mayPrompt) {
    std::vector<std::string> words = {
        "ssh", "-T", "-x", "-e", "none", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none"};
    if (!mayPrompt) words.insert(words.end(), {"-o", "BatchMode=yes"});
    if (!target.user.empty()) words.insert(words.end(), {"-l", target.user});
    if (!target.port.empty()) words.insert(words.end(), {"-p", target.port});
    words.insert(words.end(), {"--", target.host, farCommand(profile)});
    return words;
}

std::vector<std::string> environmentOf(bool mayPrompt) {
    std::map<std::string, std::string> own;
    if (!mayPrompt || !askpassProgram.empty()) own["SSH_ASKPASS_REQUIRE"] = "force";
    if (!mayPrompt) own["SSH_ASKPASS"] = refusingAskpass();
    if (mayPrompt && !askpassProgram.empty() && !std::getenv("SSH_ASKPASS"))
        own.insert({{"SSH_ASKPASS", askpassProgram}, {askpassMode, "1"}});
    std::vector<std::string> settings;
    for (char** each = environ; *each; ++each) {
        const std::string setting = *each;
        if (!own.contains(setting.substr(0, setting.find('=')))) settings.push_back(setting);
    }
    for (const auto& [name, value] : own) settings.push_back(std::format("{}={}", name, value));
    return settings;
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

std::string howToInstall(const SshTarget& target) {
    return std::format(
        "copy the source of Fluxscope {} to {} and in it run `{}`; if it is installed already, give its path "
        "as \"program\" or a module load line as \"setup\" in the host's profile ({})",
        programVersion(), target.host,
        "./run build && mkdir -p ~/.local/bin && ln -sf \"$PWD/build/bin/fluxscope\" ~/.local/bin/",
        profilesFile().string());
}

}  // namespace

SshTarget::SshTarget(const Address& address) : user(address.userInfo) {
    static const std::regex plainUser(R"((\w[\w.@-]{0,255})?)");
    static const std::regex hostAndPort(R"((?:(\w[\w.-]{0,255})|\[([0-9a-fA-F:.]{2,64})\])(?::(\d{0,5}))?)");
    std::smatch parts;
    if (contains(user, ":"))
        throw Error(address.shown() + " was given with a password", "leave it out: ssh asks for it");
    if (!std::regex_match(user, plainUser) || !std::regex_match(address.host, parts, hostAndPort))
        throw Error(address.shown() + " names no host",
                    "write ssh://[USER@]HOST[:PORT]/PATH, with /~/ for the home folder");
    host = parts[parts[1].matched ? 1 : 2];
    port = parts[3];
}

std::string SshTarget::address() const {
    return "ssh://" + (user.empty() ? "" : user + "@") + (contains(host, ":") ? "[" + host + "]" : host) +
           (port.empty() ? "" : ":" + port);
}

std::string farPathOf(const Address& address) {
    if (address.path.empty() || address.path == "/~") return "~/";
    return address.path.substr(address.path.starts_with("/~/") ? 1 : 0);
}

void setAskpass(std::string program) { askpassProgram = std::move(program); }

SshProcess startSsh(const SshTarget& target, const Profile& profile, bool mayPrompt) {
    std::vector<std::string> arguments = argumentsOf(target, profile, mayPrompt);
    std::vector<std::string> environment = environmentOf(mayPrompt);
    std::array<int, 2> channel{-1, -1};
    std::array<int, 2> errors{-1, -1};
    int failure = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()) == 0 &&
                          pipe2(errors.data(), O_CLOEXEC) == 0
                      ? 0
                      : errno;

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, channel[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, channel[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors[1], STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    SshProcess process = {.channel = channel[0], .errors = errors[0]};
    if (failure == 0)
        failure = posix_spawnp(&process.id, "ssh", &files, &attributes, pointersTo(arguments).data(),
                               pointersTo(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    for (const int end : {channel[1], errors[1]}) close(end);
    if (failure == 0) return process;
    for (const int end : {channel[0], errors[0]}) close(end);
    throw Error("ssh cannot be started: " + std::generic_category().message(failure),
                "install the OpenSSH client");
}

std::string lastWords(const std::string& errors) {
    const std::vector<std::string> lines = split(errors, "\r\n");
    std::string line = lines.empty() ? "" : lines.back().substr(0, 200);
    std::erase_if(line, [](unsigned char c) { return c < ' '; });
    return line.empty() ? "" : " (" + line + ")";
}

std::optional<Error> loginFault(const SshTarget& target, const Profile& profile, int waitStatus,
                                const std::string& errors) {
    constexpr int sshsOwnStatus = 255;
    const std::string& host = target.host;
    if (WIFEXITED(waitStatus) && WEXITSTATUS(waitStatus) != sshsOwnStatus)
        return Error(profile.program + " serve does not start on " + host + lastWords(errors),
                     howToInstall(target));
    if (contains(errors, "IDENTIFICATION HAS CHANGED"))
        return Error("the host key of " + host + " has changed",
                     "ask its administrators before you trust the new one");
    if (contains(errors, "Host key verification failed"))
        return Error("the host key of " + host + " is not known",
                     "connect once with ssh, and check its fingerprint");
    if (contains(errors, noLoginMark) || contains(errors, "Permission denied") ||
        contains(errors, "Too many authentication"))
        return Error(host + " needs you to log in" + (contains(errors, noLoginMark) ? "" : lastWords(errors)),
                     "connect again");
    if (contains(errors, "bad configuration option") || contains(errors, "Bad owner or permissions"))
        return Error("ssh refuses its configuration" + lastWords(errors), "mend it");
    return {};
}

Error versionFault(const SshTarget& target, const std::string& farVersion) {
    return Error(target.host + " has Fluxscope " + farVersion + ", and this is " + wireVersion(),
                 howToInstall(target));
}

}  // namespace fluxscope
