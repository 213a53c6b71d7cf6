#include "data/core/atomic_file.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <fstream>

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
    static std::atomic<int> count;
    std::filesystem::path temporary(path);
    temporary.replace_filename(".part-" + std::to_string(getpid()) + "-" + std::to_string(count++) +
                               temporary.extension().string());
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

}  // namespace fluxscope
