#include "data/write/pack.h"

#include <algorithm>

#include "data/core/text.h"
#include "data/write/pack_append.h"
#include "data/zarr/packed_format.h"
#include "data/zarr/zarr_dataset.h"

namespace fluxscope {
namespace {

std::vector<std::string> namesOf(std::span<const FieldPtr> fields) {
    std::vector<std::string> names;
    for (const FieldPtr& field : fields) names.push_back(field->info().name);
    return names;
}

// The FNV-1a hash of all that decides the job's tasks and what they write.
std::string jobName(const PackRequest& request) {
    std::vector<std::string> words = namesOf(request.fields);
    words.insert(words.end(), {request.identity, request.provenance.version,
                               request.chunking == Chunking::Series ? "series" : "maps"});
    uint64_t hash = 0xCBF29CE484222325;
    for (const unsigned char c : join(words, "\n")) hash = (hash ^ c) * 0x100000001B3;
    return std::to_string(hash);
}

}  // namespace

PackJob::PackJob(PackRequest request) : documents_(PackFolder::committedIn(request.path)) {
    const std::string job = jobName(request);
    const bool committed = !documents_.is_null() && recordOf(documents_).job == job;
    if (committed && PackFolder::unfinishedJobIn(request.path) == job) {
        folder_.emplace(request.path, job, std::vector<std::string>());  // it was stopped within its commit
        return;
    }
    if (committed && !request.append) {
        layout_.notes.push_back(request.path + " already holds all of this.");
        return;
    }

    std::vector<std::string> newFolders;
    if (documents_.is_null()) {
        layout_ = layOut(request.fields, request.provenance);
        documents_ =
            describeStore(layout_, {namesOf(request.fields), request.chunking.value_or(Chunking::Maps), job});
        newFolders.emplace_back(packed::group);
        for (const OutputVariable& output : layout_.variables) newFolders.push_back(output.variable.name);
    } else {
        planAppend(request, job);
    }
    folder_.emplace(request.path, job, newFolders);
    for (const OutputVariable& output : layout_.variables) {
        if (!store_ || output.followsTime) addTasks(output);
    }
}

void PackJob::planAppend(PackRequest& request, const std::string& job) {
    if (!request.append)
        throw Error(request.path + " exists", "add steps to it with --append, or remove it first");
    const PackRecord record = recordOf(documents_);
    if (request.chunking && request.chunking != record.chunking) {
        throw Error(request.path + " is chunked another way", "leave out --chunks");
    }
    std::vector<FieldPtr> fields;
    for (const std::string& name : record.variables) {
        const auto found =
            std::ranges::find(request.fields, name, [](const FieldPtr& each) { return each->info().name; });
        if (found == request.fields.end()) {
            throw Error("the new steps lack " + name,
                        "give every variable of the store: " + join(record.variables));
        }
        fields.push_back(*found);
        request.fields.erase(found);
    }
    layout_ = layOut(fields, request.provenance);
    if (!request.fields.empty())
        layout_.notes.push_back("Left out what the store does not hold: " + join(namesOf(request.fields)) +
                                ".");
    store_ = openZarr(request.path);
    joinToStore(layout_, *store_);
    describeAppend(documents_, layout_, job, request.provenance.command);
}

void PackJob::addTasks(const OutputVariable& output) {
    std::vector<PackedArray> arrays = arraysOf(documents_, output.variable.name);
    if (!output.field) {
        tasks_.emplace_back([&output, arrays](const PackFolder& folder, const Progress&) {
            writeDescriptor(folder, output, arrays[0]);
        });
        return;
    }
    const FieldInfo& info = output.field->info();
    const int first = firstStepOf(output);
    const int end = first + info.stepCount();
    if (const int length = info.time ? arrays[0].chunkShape[0] : 1; length > 1) {
        for (int step = first; step < end; step += length - step % length) {
            const IndexRange steps{step, std::min(length - step % length, end - step)};
            for (int level = 0; level < info.levelCount(); ++level) {
                tasks_.emplace_back([&output, array = arrays[0], steps, level, store = store_](
                                        const PackFolder& folder, const Progress& progress) {
                    writeSeries(folder, output, array, steps, level, store.get(), progress);
                });
            }
        }
        arrays.erase(arrays.begin());
    }
    const auto shared = std::make_shared<const std::vector<PackedArray>>(std::move(arrays));
    for (int step = first, length = stepsAtOnce(info); step < end && !shared->empty(); step += length) {
        const IndexRange steps{step, std::min(length, end - step)};
        tasks_.emplace_back([&output, shared, steps](const PackFolder& folder, const Progress& progress) {
            writeMaps(folder, output, *shared, steps, progress);
        });
    }
}

void PackJob::runTask(int task, const Progress& progress) const {
    if (folder_->isDone(task)) return;
    tasks_[task](*folder_, progress);
    folder_->markDone(task);
}

std::vector<std::string> PackJob::finish() const {
    for (int task = 0; task < taskCount(); ++task) {
        if (!folder_->isDone(task))
            throw Error("some of the store has not been written", "run the same command again");
    }
    if (folder_) folder_->commit(documents_);
    return layout_.notes;
}

}  // namespace fluxscope
