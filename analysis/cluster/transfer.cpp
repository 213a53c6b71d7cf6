#include "analysis/cluster/transfer.h"

#include <atomic>

#include "analysis/cluster/desk.h"
#include "analysis/operation/result_message.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/write/descriptor.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

struct Block {
    std::string place;
    uint64_t offset;
    uint64_t length;
};

// Large files go in pieces and small ones together, a few requests at a time, so that neither the link's
// delay nor its silence matters.
void inBatches(std::span<const PlacedFile> files, const Progress& progress,
               const std::function<void(std::span<const Block>)>& carry) {
    constexpr uint64_t batchBytes = 1 << 20, bytesForAName = 4096;
    std::vector<std::vector<Block>> batches;
    uint64_t held = batchBytes;
    for (const auto& [place, bytes] : files) {
        for (uint64_t offset = 0; offset == 0 || offset < bytes; offset += batchBytes) {
            if (held >= batchBytes) batches.emplace_back(), held = 0;
            held += bytesForAName +
                    batches.back().emplace_back(place, offset, std::min(batchBytes, bytes - offset)).length;
        }
    }
    const ErrandScope errand(progress.stop);
    std::atomic<size_t> done = 0;
    overlapEach(batches.size(), 4, [&](int n) {
        carry(batches[n]);
        progress.advanceTo(1.0 * ++done / batches.size());
    });
}

std::vector<PlacedFile> filesThere(const Job& job, const std::string& place) {
    std::vector<PlacedFile> files;
    for (const Message& file : askDesk(job.cluster, "files", {{"place", place}}))
        files.push_back({file.at(0), file.at(1)});
    return files;
}

void download(const Job& job, const std::string& place, const std::string& path, const Progress& progress) {
    const std::vector<PlacedFile> files = filesThere(job, place);
    if (files.empty()) throw Error(place + " is not there", "launch the job anew");
    inBatches(files, progress, [&](std::span<const Block> blocks) {
        Message wanted;
        for (const Block& block : blocks) wanted.push_back({block.place, block.offset, block.length});
        const Message all = askDesk(job.cluster, "get", {{"blocks", wanted}});
        for (size_t n = 0; n < blocks.size(); ++n) {
            const fs::path own = fs::path(path + blocks[n].place.substr(place.size())).lexically_normal();
            if (own != path && !own.native().starts_with(path + "/"))
                throw Error(blocks[n].place + " lies outside the output");
            fs::create_directories(own.parent_path());
            Descriptor file(own, O_WRONLY | O_CREAT);
            file.check(lseek(file.number(), static_cast<off_t>(blocks[n].offset), SEEK_SET) >= 0);
            file.append(bytesIn(all.at(n)));
            file.close();
        }
    });
}

}  // namespace

void copyInputs(const Job& job, const Progress& progress) {
    const std::string mark = "/.copied";
    if (job.copies.empty() || !filesThere(job, job.folder + "/inputs" + mark).empty()) return;
    const auto put = [&](const Message& blocks) {
        askDesk(job.cluster, "put", {{"job", job.handle()}, {"blocks", blocks}});
    };
    std::vector<PlacedFile> files;
    for (const std::string& file : job.copies) {
        if (!fs::exists(file)) throw Error("there is no file " + file + " any more", "launch the job anew");
        files.push_back({file, fs::file_size(file)});
    }
    inBatches(files, progress, [&](std::span<const Block> blocks) {
        Message all;
        for (const auto& [place, offset, length] : blocks) {
            const std::string bytes = bytesAt(place, offset, length);
            all.push_back({place, offset, binaryOf(std::as_bytes(std::span(bytes))), fs::file_size(place)});
        }
        put(all);
    });
    put(Message::array({{mark, 0, binaryOf({}), 0}}));
}

void refuseIfAmong(const std::string& output, std::span<const std::string> inputs) {
    std::error_code error;
    if (fs::exists(output, error) && std::ranges::any_of(inputs, [&](const std::string& input) {
            return fs::equivalent(input, output, error);
        }))
        throw Error(output + " is the source itself, or an input", "choose another name");
}

void copyOutput(const Job& job, const std::string& destination, const Progress& progress) {
    const fs::path target = (fs::absolute(destination) / "").lexically_normal().parent_path();
    checkFolderOf(target);
    std::vector<std::string> inputs = job.copies;
    for (const std::string& path : job.invocation.source.paths)
        inputs.push_back(fs::path(job.directory) / path);
    refuseIfAmong(target, inputs);
    if (const fs::path kind = (fs::path(job.output()) / "").parent_path().extension();
        !job.output().ends_with('/') && lowerCase(target.extension().string()) != lowerCase(kind.string()))
        throw Error("job " + job.id + " has made a " + kind.string() + " file", "end the name so");
    if (fs::is_directory(target) && !fs::is_empty(target))
        throw Error(destination + " exists", "name a new file or folder");
    const TemporaryFolder folder(target.parent_path());
    const std::string output = job.output();
    download(job, output.substr(0, output.find_last_not_of('/') + 1), folder / "output", progress);
    std::error_code error;
    fs::rename(folder / "output", target, error);
    if (error) throw Error(destination + " cannot be written: " + error.message(), "choose another name");
}

Result resultOf(const Job& job) {
    const TemporaryFolder folder;
    download(job, job.shelf + "/result", folder / "result", {currentErrand.stop});
    const auto message = messageIn(textIn(folder / "result").value_or(""));
    if (!message) throw Error("the result of job " + job.id + " is damaged", "launch it anew");
    return resultFrom(message->at("result"));
}

}  // namespace fluxscope
