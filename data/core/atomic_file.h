// Writes a file so that it is either whole or untouched.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace fluxscope {

// Throws if the file's folder is not there. Ask before long work.
void checkFolderOf(const std::filesystem::path& file);

// `write` makes the file under a temporary name with the same folder and extension, which then replaces
// `path`. If `write` throws, nothing is left behind.
void writeAtomically(const std::string& path, const std::function<void(const std::string& temporary)>& write);

void writeTextAtomically(const std::string& path, const std::string& text);

// Nothing if it cannot be opened.
std::optional<std::string> textIn(const std::string& path);

// Sixteen hexadecimal digits. Process numbers repeat between the nodes of a cluster.
std::string randomName();

// Goes with this object.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const std::filesystem::path& within = std::filesystem::temp_directory_path());
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::string operator/(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace fluxscope
