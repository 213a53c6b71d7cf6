#include "app/workspace/trust.h"

#include <fstream>

#include "app/workspace/workspace_file.h"
#include "app/workspace/workspace_paths.h"
#include "data/core/text.h"
#include "data/core/user_folders.h"
#include "data/remote/address.h"

namespace fluxscope {
namespace {

std::filesystem::path listFile() {
    return userConfigFolder().empty() ? "" : userConfigFolder() / "trusted_addresses";
}

std::string lineOf(const std::string& address) { return percentEncoded(withoutSecrets(address), "/:@*?=&"); }

std::set<std::string> unknownAddressesOf(const Workspace& workspace) {
    std::set<std::string> addresses = addressesIn(workspace);
    std::ifstream list(listFile());
    for (std::string line; std::getline(list, line);)
        std::erase_if(addresses, [&](const std::string& address) { return lineOf(address) == line; });
    return addresses;
}

}  // namespace

std::vector<std::string> unknownHostsOf(const Workspace& workspace) {
    std::set<std::string> hosts;
    for (const std::string& address : unknownAddressesOf(workspace))
        hosts.insert(schemeOf(address) + "://" + Address(address).host);
    return {hosts.begin(), hosts.end()};
}

void trustAddressesOf(const Workspace& workspace) {
    for (const std::string& address : unknownAddressesOf(workspace)) {
        std::error_code error;
        create_directories(userConfigFolder(), error);
        std::ofstream(listFile(), std::ios::app) << lineOf(address) << '\n';
    }
}

Workspace loadTrusted(const std::string& file, bool agreed) {
    Workspace workspace = loadWorkspace(file);
    if (const std::vector<std::string> hosts = unknownHostsOf(workspace); !hosts.empty() && !agreed)
        throw Error(file + " would contact " + join(hosts), "if you agree, give --trust");
    return workspace;
}

}  // namespace fluxscope
