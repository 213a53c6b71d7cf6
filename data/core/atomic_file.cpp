#include "data/core/atomic_file.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <format>
#include <fstream>
#include <random>
#include <sstream>

#include "data/core/error.h"
#include "data/remote/address.h"

namespace fluxscope {
namespace {

[[noreturn]] void throwUnwritable(const std::string& path, const std::error_code& error) {
    throw Error(path + " cannot be written: " + error.message(), "check its folder and the free space");
}

}  // namespace

void checkFolderOf(const std::filesystem::path& file) {
    if (isAddress(file.native()))
        throw Error("this cannot be written to " + withoutSecrets(file), "name a local file");
    std::error_code error;
    if (file.has_parent_path() && !is_directory(file.parent_path(), error)) {
        throw Error("there is no folder " + file.parent_path().string(), "make it, or choose another");
    }
}

void writeAtomically(const std::string& path, const std::function<void(const std::string&)>& write) {
    std::filesystem::path temporary(path);
    temporary.replace_filename(".part-" + randomName() + temporary.extension().string());
    std::error_code error;
    try {
        write(temporary);
        std::filesystem::rename(temporary, path, error);
        if (error) throwUnwritable(path, error);
    } catch (...) {
        std::filesystem::remove(temporary, error);
        throw;
    }
}

void writeTextAtomically(const std::string& path, const std::string& text) {
    writeAtomically(path, [&](const std::string& temporary) {
        std::ofstream out(temporary, std::ios::binary);
        out << text;
        out.close();
        if (!out) throwUnwritable(path, {errno, std::generic_category()});
    });
}

std::optional<std::string> textIn(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    return in ? std::optional((std::ostringstream() << in.rdbuf()).str()) : std::nullopt;
}

std::string randomName() {
    thread_local std::random_device device;
    return std::format("{:08x}{:08x}", device(), device());
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& within)
    : path_(within / (".part-" + randomName())) {
    if (mkdir(path_.c_str(), 0700) != 0) throwUnwritable(within, {errno, std::generic_category()});
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code error;
    remove_all(path_, error);
}

}  // namespace fluxscope
