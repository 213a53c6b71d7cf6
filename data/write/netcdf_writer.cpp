// NetCDF-C writes the header and the coordinates. It would compress on one core and under the lock, so the
// fields go in through HDF5, as chunks that are already compressed.
#include "data/write/netcdf_writer.h"

#include <hdf5.h>
#include <netcdf.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "data/core/atomic_file.h"
#include "data/device/parallel.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/write/chunked_field.h"
#include "data/write/descriptor.h"

namespace fluxscope {
namespace {

Error unwritable(const std::string& path, const std::string& reason) {
    return Error(path + " cannot be written (" + reason + ")", "check its folder and the free space");
}

nc_type typeOf(SampleType type) {
    return type == SampleType::Float32 ? NC_FLOAT : type == SampleType::Int32 ? NC_INT : NC_DOUBLE;
}

// Use with the lock held.
class HeaderWriter {
public:
    HeaderWriter(const std::string& file, std::string shownPath) : path_(std::move(shownPath)) {
        check(nc_create(file.c_str(), NC_NETCDF4 | NC_CLOBBER, &id_));
    }
    HeaderWriter(const HeaderWriter&) = delete;
    HeaderWriter& operator=(const HeaderWriter&) = delete;
    ~HeaderWriter() {
        if (id_ >= 0) nc_close(id_);
    }

    // Returns the variables' names as NetCDF-C has normalised them.
    std::vector<std::string> write(const CfLayout& layout) {
        putAttributes(NC_GLOBAL, layout.attributes);
        std::vector<std::string> names;
        for (const OutputVariable& output : layout.variables) {
            std::array<char, NC_MAX_NAME + 1> name{};
            check(nc_inq_varname(id_, define(output), name.data()));
            names.emplace_back(name.data());
        }
        for (int k = 0; k < layout.variables.size(); ++k) {
            const OutputVariable& output = layout.variables[k];
            const std::vector<size_t> count = shapeOf(output.variable);
            if (output.field) continue;
            check(nc_put_vara_double(id_, k, std::vector<size_t>(count.size()).data(), count.data(),
                                     output.values.data()));
        }
        check(nc_close(std::exchange(id_, -1)));
        return names;
    }

private:
    void check(int status) const {
        if (status != NC_NOERR) throw unwritable(path_, nc_strerror(status));
    }

    void putAttributes(int variable, const Attributes& attributes) const {
        for (const auto& [key, value] : attributes) {
            const nc_type type = typeOf(value.type);
            check(value.numbers.empty()
                      ? nc_put_att_text(id_, variable, key.c_str(), value.text.size(), value.text.data())
                      : nc_put_att_double(id_, variable, key.c_str(), type, value.numbers.size(),
                                          value.numbers.data()));
        }
    }

    int define(const OutputVariable& output) {
        const Variable& variable = output.variable;
        std::vector<int> dimensions;
        for (const auto& [name, length] : variable.dimensions) {
            const size_t declared = output.followsTime && dimensions.empty() ? NC_UNLIMITED : length;
            if (!dimensions_.contains(name))
                check(nc_def_dim(id_, name.c_str(), declared, &dimensions_[name]));
            dimensions.push_back(dimensions_[name]);
        }
        const nc_type type = typeOf(variable.type);
        int id = 0;
        check(nc_def_var(id_, variable.name.c_str(), type, dimensions.size(), dimensions.data(), &id));
        if (output.field) {
            const FieldInfo& info = output.field->info();
            const auto chunk = output.along({1, 1, size_t(readingBlock(info).rows), size_t(info.grid->nx())});
            const float fill = NAN;
            check(nc_def_var_chunking(id_, id, NC_CHUNKED, chunk.data()));
            check(nc_def_var_fill(id_, id, NC_FILL, &fill));
        } else if (output.followsTime) {
            check(nc_def_var_chunking(id_, id, NC_CHUNKED, shapeOf(variable).data()));
        }
        if (output.field || output.values.size() > 10'000) check(nc_def_var_deflate(id_, id, 1, 1, 1));
        putAttributes(id, variable.attributes);
        return id;
    }

    std::string path_;
    int id_ = -1;
    std::map<std::string, int> dimensions_;
};

// Takes the lock for each call, and never holds it while a field is read.
class ChunkWriter {
public:
    ChunkWriter(const std::string& file, std::string shownPath) : path_(std::move(shownPath)) {
        const auto lock = lockNetcdf();
        const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
        H5Pset_file_locking(access, false, true);
        H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);  // closing the file closes its datasets
        file_ = H5Fopen(file.c_str(), H5F_ACC_RDWR, access);
        H5Pclose(access);
        check(file_);
    }
    ChunkWriter(const ChunkWriter&) = delete;
    ChunkWriter& operator=(const ChunkWriter&) = delete;
    ~ChunkWriter() {
        const auto lock = lockNetcdf();
        if (file_ >= 0) H5Fclose(file_);
    }

    hid_t open(const std::string& name, const OutputVariable& output) const {
        const auto lock = lockNetcdf();
        const hid_t dataset = H5Dopen2(file_, name.c_str(), H5P_DEFAULT);
        check(dataset);
        if (output.followsTime) check(H5Dset_extent(dataset, asSizes(shapeOf(output.variable)).data()));
        return dataset;
    }

    void write(hid_t dataset, const std::vector<size_t>& origin, std::span<const std::byte> stored) const {
        const auto lock = lockNetcdf();
        check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, asSizes(origin).data(), stored.size(), stored.data()));
    }

    void close() {
        const auto lock = lockNetcdf();
        check(H5Fclose(std::exchange(file_, -1)));
    }

private:
    static std::vector<hsize_t> asSizes(const std::vector<size_t>& sizes) {
        return {sizes.begin(), sizes.end()};
    }

    void check(int64_t status) const {
        if (status < 0) throw unwritable(path_, "HDF5 failed");
    }

    std::string path_;
    hid_t file_ = -1;
};

struct OpenField {
    const OutputVariable* output;
    hid_t dataset;
};

// Fields of one shape are written block by block together, since they are often computed together. Calls
// advance(values written) after each.
void writeTogether(const ChunkWriter& writer, std::span<const OpenField> fields,
                   const std::function<void(size_t)>& advance) {
    const FieldInfo& info = fields[0].output->field->info();
    const std::vector<Box> boxes = readingBoxes(info);

    parallelEach(boxes.size(), [&](int task) {
        const Box& box = boxes[task];
        const size_t perStep = box.size() / box.step.count;
        const auto values = std::make_unique_for_overwrite<float[]>(box.size());
        for (const auto& [output, dataset] : fields) {
            const auto* chunked = dynamic_cast<const ChunkedField*>(output->field.get());
            if (!chunked) output->field->read(box, {values.get(), box.size()});
            for (size_t k = 0; k < box.step.count; ++k) {
                const size_t step = box.step.first + k;
                writer.write(dataset, output->along({step, size_t(box.level.first), size_t(box.j.first), 0}),
                             chunked ? chunked->chunk(step, box.level.first, box.j.first)
                                     : chunkOf(info, {&values[k * perStep], perStep}));
            }
            advance(box.size());
        }
    });
}

}  // namespace

void writeNetcdf(const CfLayout& layout, const std::string& path, const Progress& progress) {
    writeAtomically(path, [&](const std::filesystem::path& temporary) {
        // NetCDF-C takes some paths for addresses and pastes others into a shell command, so it is given one
        // that holds none of the user's text.
        const Descriptor folder(absolute(temporary).parent_path(), O_PATH | O_DIRECTORY);
        const std::string file =
            "/proc/self/fd/" + std::to_string(folder.number()) + "/" + temporary.filename().string();
        std::vector<std::string> names;
        {
            const auto lock = lockNetcdf();
            names = HeaderWriter(file, path).write(layout);
        }
        double total = 0;
        for (const OutputVariable& output : layout.variables)
            total += output.field ? product(shapeOf(output.variable)) : 0;
        std::atomic<size_t> done = 0;
        ChunkWriter writer(file, path);
        std::map<std::vector<size_t>, std::vector<OpenField>> alike;
        for (size_t k = 0; k < names.size(); ++k) {
            const OutputVariable& output = layout.variables[k];
            if (!output.field) continue;
            const FieldInfo& info = output.field->info();
            alike[{size_t(info.stepCount()), size_t(info.levelCount()), size_t(info.grid->ny()),
                   size_t(info.grid->nx()), size_t(readingBlock(info).rows)}]
                .push_back({&output, writer.open(names[k], output)});
        }
        for (const auto& [shape, fields] : alike)
            writeTogether(writer, fields, [&](size_t count) { progress.advanceTo((done += count) / total); });
        writer.close();
    });
}

}  // namespace fluxscope
