#include "analysis/cluster/draft.h"

#include <format>

#include "analysis/cluster/desk.h"
#include "analysis/cluster/transfer.h"
#include "analysis/operation/named_paths.h"
#include "data/archive/archive.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/source/paths.h"
#include "data/ssh/login.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

// Before the inputs are copied.
void checkEnding(const std::string& output, const Operation& declared) {
    const std::vector<std::string> endings = endingsOfOutput(declared);
    if (!endings.empty() && std::ranges::none_of(endings, [&](const std::string& each) {
            return lowerCase(output).ends_with(each);
        }))
        throw Error(output + " names no format that " + declared.name + " writes",
                    "end it with " + endings[0]);
}

}  // namespace

Draft::Draft(const Cluster& cluster, Wishes wishes)
    : job_{.id = randomName().substr(0, 8), .cluster = cluster, .partCount = wishes.partCount},
      keepsOutput_(wishes.keepsOutput) {
    check(cluster);
    const Message host = askDesk(cluster, "host", {});
    home_ = host.at("home");
    job_.program = cluster.program.empty() ? host.at("program").get<std::string>() : cluster.program;
    const auto within = [&](const std::string& scratch) {
        const std::string whole = underHostHome(scratch);
        return whole + (whole.ends_with('/') ? "" : "/") + job_.id;
    };
    job_.shelf = within(cluster.scratch);
    job_.folder = isInBucket(job_.shelf) ? within(Cluster().scratch) : job_.shelf;
}

std::string Draft::underHostHome(const std::string& path) const {
    return path.starts_with("~/") ? home_ + path.substr(2) : path;
}

std::string Draft::onHost(const std::string& address) const {
    if (withoutSecrets(address) != address)
        throw Error(withoutSecrets(address) + " has a secret in it, which a job would have to store",
                    "copy its data to the cluster");
    if (schemeOf(address) != "ssh") return address;
    const std::string& host = job_.cluster.host;
    if (host.empty() || SshTarget(Address(address)).host != SshTarget(Address("ssh://" + host)).host)
        throw Error(address + " is not on the host of the profile " + job_.cluster.name,
                    "choose a profile for that host, or copy it over");
    return underHostHome(farPathOf(Address(address)));
}

void Draft::copy(const std::string& file) {
    for (const PlacedFile& each : filesAt(file)) copies_.insert(each.place);
    if (const std::optional<Archive> archive = Archive::at(file)) copies_.insert(archive->markPlace());
    const std::string extension = lowerCase(fs::path(file).extension().string());
    if (!isOneOf(extension, {".shp", ".tif", ".tiff"})) return;
    const std::string stem = file.substr(0, file.size() - extension.size());
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(file).parent_path())) {
        const std::string& other = entry.path().native();
        if (other.starts_with(stem + ".") && (extension == ".shp" || isSidecar(other)) &&
            entry.is_regular_file())
            copies_.insert(other);
    }
}

std::string Draft::placed(const std::string& path, bool isSure) {
    if (isAddress(path)) return onHost(path);
    std::error_code error;
    if (!isSure && !path.starts_with('/') && !contains(path, "*") &&
        !(path.find_first_of("./") != std::string::npos && fs::exists(path, error)))
        return path;
    // After a link, .. leads elsewhere than it seems to.
    std::string whole =
        contains(path, "../") ? fs::weakly_canonical(fs::absolute(path)).string() : absolutePath(path);
    if (job_.cluster.host.empty()) return whole;
    for (const std::string& file : fs::is_regular_file(whole, error) || isLibrary(whole)
                                       ? std::vector{whole}
                                       : expandPaths({&whole, 1}))
        copy(absolutePath(file));
    // Their folders are kept, so that a glob means the same there.
    return job_.folder + "/inputs" + whole;
}

// The name of the working directory may hold what a glob, a formula or a list would take for its own signs.
std::string Draft::placedAsTyped(const std::string& path, bool isSure) {
    std::string whole = placed(path, isSure);
    if (whole == path || isAddress(path) || path.starts_with('/') || contains(path, "../")) return whole;
    job_.directory = (job_.cluster.host.empty() ? "" : job_.folder + "/inputs") + fs::current_path().string();
    return path;
}

// The window has no dialog that asks before it replaces a file.
void Draft::refuseIfThere(const std::string& output) const {
    if (!askDesk(job_.cluster, "files", {{"place", output}}).empty())
        throw Error(output + " exists", "choose another name");
}

std::string Draft::placedOutput(const std::string& output) {
    if (isAddress(output)) {
        if (!isInBucket(output) && schemeOf(output) != "ssh") checkFolderOf(output);
        return onHost(output);
    }
    if (keepsOutput_ && output.find('/') >= output.size() - 1 && !output.starts_with('.') && output != "/")
        return job_.outputFolder() + output;
    std::string whole = absolutePath(output);
    if (job_.cluster.host.empty()) return whole;
    if (keepsOutput_)
        throw Error("a job cannot write to this machine",
                    "give a name alone, and later Save a copy; or give an address");
    const fs::path path = whole.ends_with('/') ? fs::path(whole).parent_path() : fs::path(whole);
    checkFolderOf(path);
    refuseIfAmong(path, std::vector(copies_.begin(), copies_.end()));
    if (fs::is_directory(path) && !fs::is_empty(path))
        throw Error(output + " exists, and a job's output cannot be added to it", "name a new folder");
    job_.localOutput = path;
    return job_.outputFolder() + path.filename().string() + (whole.ends_with('/') ? "/" : "");
}

Job Draft::jobOf(const Invocation& invocation, const std::string& workspace) {
    Arguments::of(invocation);  // throws if they are wrong
    if (operation(invocation.operation).changesLibrary)
        throw Error(invocation.operation + " changes a library, and does not run as a job",
                    "run it where the library is");
    Invocation there = invocation;
    if (!workspace.empty()) there.source.paths.clear();
    changeInputs(there, [&](const std::string& path, bool isSure) {
        // A word may name both a file and a variable, which then comes first.
        const auto isVariable = [&] {
            return std::ranges::any_of(openSource(invocation.source)->fields,
                                       [&](const FieldPtr& field) { return field->info().name == path; });
        };
        std::error_code error;
        return placedAsTyped(path, isSure || (path.find_first_of("./") == std::string::npos &&
                                              fs::exists(path, error) && !isVariable()));
    });
    if (there.arguments.contains("output")) {
        std::string& output = there.arguments["output"];
        checkEnding(output, operation(there.operation));
        output = placedOutput(output);
        if (keepsOutput_ && !there.arguments.contains("append") && !addsToOutput(operation(there.operation)))
            refuseIfThere(output);
    }
    if (there.arguments.contains("append") &&
        (!job_.localOutput.empty() || isInBucket(there.arguments["output"])))
        throw Error("a job can append only to a store on the cluster's file system",
                    "give its ssh:// address");
    there.job = job_.id;
    there.recordedAs = commandLine(invocation) + " --on " + shellWord(job_.cluster.name);
    job_.invocation = there;
    job_.workspace = workspace;
    job_.copies.assign(copies_.begin(), copies_.end());
    return job_;
}

std::string copyingText(const Job& job) {
    double bytes = 0;
    for (const std::string& file : job.copies) bytes += fs::file_size(file);
    const int power = bytes >= 0.9995e9 ? 3 : bytes >= 0.9995e6 ? 2 : 1;
    return job.copies.empty()
               ? ""
               : std::format("{} of {} {}B will be copied to {}.", counted(job.copies.size(), "file"),
                             numberText(bytes / std::pow(1000, power), 3), " kMG"[power], job.cluster.host);
}

}  // namespace fluxscope
