#include "data/source/paths.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> matchesOf(const std::string& path) {
    std::error_code error;
    if (fs::exists(path, error)) return {path};  // even if its name has brackets
    if (contains(path, "://")) throw Error(path + " is not a local file", "download it first");
    glob_t found{};
    const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
    if (glob(path.c_str(), GLOB_NOSORT | GLOB_BRACE | GLOB_TILDE, nullptr, &found) != 0) {
        throw Error("there is no file " + path, "check the path");
    }
    std::vector<std::string> matches(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    std::ranges::sort(matches);
    return matches;
}

std::vector<std::string> filesIn(const std::string& folder) {
    static const std::set<std::string> extensions{".nc", ".nc3", ".nc4", ".cdf", ".netcdf"};
    std::vector<std::string> files;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const bool hidden = entry.path().filename().string().starts_with('.');
        if (!hidden && extensions.contains(lowerCase(entry.path().extension().string()))) {
            files.push_back(entry.path());
        }
    }
    if (error) throw Error(folder + " cannot be listed: " + error.message(), "check its permissions");
    if (files.empty())
        throw Error("the folder " + folder + " holds no NetCDF files", "name the files instead");
    std::ranges::sort(files);
    return files;
}

}  // namespace

std::vector<std::string> expandPaths(std::span<const std::string> paths) {
    if (paths.empty()) throw Error("no source is given", "name a file, a folder or a glob");
    std::vector<std::string> files;
    std::set<fs::path> seen;
    std::error_code error;
    for (const std::string& path : paths) {
        for (const std::string& match : matchesOf(path)) {
            for (const std::string& file :
                 fs::is_directory(match, error) ? filesIn(match) : std::vector{match}) {
                if (!fs::is_regular_file(file, error)) throw Error(file + " is not a file", "check the path");
                if (seen.insert(fs::canonical(file, error)).second) files.push_back(file);
            }
        }
    }
    return files;
}

}  // namespace fluxscope
