#include "data/source/paths.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <regex>
#include <set>

#include "data/archive/archive.h"
#include "data/core/error.h"
#include "data/core/text.h"
#include "data/gdal/sentinel2.h"
#include "data/remote/address.h"
#include "data/source/formats.h"
#include "data/source/remote_paths.h"
#include "data/zarr/zarr_dataset.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

std::string extensionOf(const fs::path& file) { return lowerCase(file.extension().string()); }

bool isStore(const std::string& folder) { return isSentinel2(folder) || isZarrStore(folder); }

// A file that is named as data counts even if it is damaged: leaving it out would make a quiet gap in a
// series.
bool holdsData(const fs::directory_entry& entry) {
    std::error_code error;
    if (isSidecar(entry.path()) || entry.path().filename().string().starts_with('.')) return false;
    if (entry.is_directory(error)) return isStore(entry.path());
    if (isNamedAsData(entry.path()) || isSentinel2(entry.path())) return true;
    try {
        const Format format = entry.is_regular_file(error) ? formatOf(entry.path()) : Format::Unknown;
        return format != Format::Unknown && format != Format::Zip;
    } catch (const Error&) {
        return false;  // neither named as data nor ours to read
    }
}

[[noreturn]] void throwNoFile(const std::string& path) {
    static const std::regex nearlyAnAddress(R"(\s*(https?|s3|gs|ssh|s?webhdfs):/)", std::regex::icase);
    static const std::regex asForScp(R"(([\w.@-]{1,255}):(/?))");
    std::smatch start;
    // It is not quoted, as it may hold a password.
    if (std::regex_search(path, nearlyAnAddress, std::regex_constants::match_continuous))
        throw Error("an address is mistyped", "begin it with its scheme and two slashes, and no space");
    const bool isRemote = std::regex_search(path, start, asForScp, std::regex_constants::match_continuous);
    throw Error("there is no file " + path, isRemote
                                                ? "for a file on that host, write ssh://" + start.str(1) +
                                                      (start.length(2) > 0 ? "/PATH" : "/~/PATH")
                                                : "check the path");
}

std::vector<std::string> matchesOf(const std::string& path) {
    std::error_code error;
    if (fs::exists(path, error)) return {path};  // even if its name has brackets

    // A folder that is there is meant as it is written.
    fs::path folder = fs::path(path).parent_path();
    while (folder.has_relative_path() && !fs::is_directory(folder, error)) folder = folder.parent_path();
    std::string pattern;
    for (size_t n = 0; const char letter : path)
        pattern +=
            std::string(n++ < folder.native().size() && contains("\\*?[{}", {&letter, 1}) ? 1 : 0, '\\') +
            letter;

    glob_t found{};
    const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
    if (glob(pattern.c_str(), GLOB_NOSORT | GLOB_BRACE | GLOB_TILDE, nullptr, &found) != 0) {
        throwNoFile(path);
    }
    std::vector<std::string> matches(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    std::ranges::sort(matches);
    return matches;
}

std::vector<std::string> filesIn(const std::string& folder) {
    std::vector<std::string> files;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        if (holdsData(entry)) files.push_back(entry.path());
    }
    if (error) throw Error(folder + " cannot be listed: " + error.message(), "check its permissions");
    if (files.empty())
        throw Error("the folder " + folder + " holds no NetCDF files, nor any of another format that is read",
                    "name the files instead");
    std::ranges::sort(files);
    return files;
}

}  // namespace

bool isSidecar(const std::string& file) {
    static const std::set<std::string> extensions{".aux",    ".crdownload", ".idx", ".json", ".md5",
                                                  ".met",    ".msk",        ".ovr", ".part", ".prj",
                                                  ".sha256", ".tfw",        ".tmp", ".wld",  ".xml"};
    return extensions.contains(extensionOf(file));
}

bool isNamedAsData(const std::string& file) {
    static const std::set<std::string> extensions{".nc",   ".nc3", ".nc4",  ".cdf",  ".netcdf", ".h5",
                                                  ".hdf5", ".he5", ".hdf",  ".h4",   ".hdf4",   ".tif",
                                                  ".tiff", ".grb", ".grb2", ".grib", ".grib2"};
    return extensions.contains(extensionOf(file)) || file.ends_with(".zarr.zip");
}

bool isLibrary(const std::string& folder) {
    std::error_code error;
    return !folder.empty() && fs::exists(folder + "/library.json", error);
}

std::string absolutePath(const std::string& path) {
    return isAddress(path) ? path : fs::absolute(path).lexically_normal().string();
}

std::vector<std::string> expandPaths(std::span<const std::string> paths) {
    if (paths.empty()) throw Error("no source is given", "name a file, a folder or a glob");
    std::vector<std::string> files;
    std::set<fs::path> seen;
    std::error_code error;
    for (const std::string& path : paths) {
        for (const std::string& file : isAddress(path) ? expandAddress(path) : std::vector<std::string>()) {
            if (seen.insert(file).second) files.push_back(file);
        }
        if (isAddress(path)) continue;
        for (const std::string& match : matchesOf(path)) {
            const bool isArchive = fs::is_directory(match, error) && Archive::at(match);
            const bool isFolder = fs::is_directory(match, error) && !isStore(match) && !isArchive;
            for (const std::string& file : isFolder ? filesIn(match) : std::vector{match}) {
                if (!fs::is_regular_file(file, error) && !isStore(file) && !isArchive)
                    throw Error(file + " is not a file", "check the path");
                if (seen.insert(fs::canonical(file, error)).second) files.push_back(file);
            }
        }
    }
    // A glob brings them along, whether the shell expanded it or not.
    const auto isLocalSidecar = [](const std::string& file) { return !isAddress(file) && isSidecar(file); };
    if (!std::ranges::all_of(files, isLocalSidecar)) std::erase_if(files, isLocalSidecar);
    return files;
}

}  // namespace fluxscope
