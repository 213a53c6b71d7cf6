// From files to bytes: chunks and filters, many files, and files that are damaged.
#include <netcdf.h>
#include <sys/resource.h>

#include <QFile>
#include <QScopeGuard>
#include <QTest>

#include "data/device/parallel.h"
#include "data/netcdf/hdf5_handle.h"
#include "data/netcdf/hdf5_header.h"
#include "data/netcdf/hdf5_index.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/source/source.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

std::vector<std::byte> readWithLibrary(const std::string& path, const Slab& slab, size_t bytes) {
    const auto lock = lockNetcdf();
    std::vector<std::byte> samples(bytes);
    int file = 0;
    RC_ASSERT(nc_open(path.c_str(), NC_NOWRITE, &file) == NC_NOERR);
    RC_ASSERT(nc_get_vara(file, 0, slab.start.data(), slab.count.data(), samples.data()) == NC_NOERR);
    nc_close(file);
    return samples;
}

std::optional<ChunkIndex> indexOf(const std::string& path, const Variable& variable) {
    const auto lock = lockNetcdf();
    const Hdf5Handle file = openHdf5File(path);
    const Hdf5Handle dataset(
        H5Dopen2(file, readHdf5Header(file, FileBytes(path)).arrays[variable.id].link.c_str(), H5P_DEFAULT));
    auto chunking = readHdf5Chunking(file, dataset, variable);
    return chunking && listHdf5Chunks(dataset, *chunking) ? std::optional(chunking->index) : std::nullopt;
}

void anyChunkedReadMatchesTheLibrary() {
    NetcdfBuilder builder(scratchPath());
    Storage storage{.type = static_cast<SampleType>(any(0, 9)),
                    .shuffle = any(0, 2) > 0,
                    .filter = static_cast<Storage::Filter>(any(0, 3)),
                    .checksum = any(0, 9) == 0,
                    .bigEndian = any(0, 9) == 0};
    std::vector<std::string> names{"time", "a", "b", "c"};
    names.resize(any(2, 4));
    Slab slab;
    for (const std::string& name : names) {
        const int length = any(1, name == names.back() ? 150 : 6);
        builder.dimension(name, length);
        storage.chunks.push_back(any(1 + length / 8, length));
        slab.start.push_back(any(0, 1) * any(0, length - 1));
        slab.count.push_back(any(0, 1) == 0 ? length - slab.start.back()
                                            : any(1, length - slab.start.back()));
    }
    const double most = sampleBytes(storage.type) == 1 ? 127 : 32000;
    const auto scramble = [most, state = 1U](At) mutable {
        return std::fmod(state = state * 69069 + 1, most);
    };
    // A variable named after a dimension is stored under another name.
    const std::string path =
        builder.variable(any(0, 4) == 0 ? "a" : "v", names, scramble, {}, storage).write();

    const auto dataset = openNetcdf(path);
    const Variable& variable = dataset->header().variables[0];
    std::vector<std::byte> samples(product(slab.count) * sampleBytes(storage.type));
    const std::vector<std::byte> expected = readWithLibrary(path, slab, samples.size());
    for (int pass = 0; pass < 2; ++pass) {  // the second may come from the cache
        std::ranges::fill(samples, std::byte{0xAB});
        dataset->read(variable, slab, samples);
        const bool equal = samples == expected;
        RC_ASSERT(equal);
    }
    const bool ours = storage.filter != Storage::Bzip2 && !storage.checksum && !storage.bigEndian;
    RC_ASSERT(!ours || indexOf(path, variable).has_value());
}

// 20 by 10 cells that all hold the step's time.
std::string writeSteps(const std::string& path, const std::vector<double>& days,
                       NetcdfBuilder::Format format = NetcdfBuilder::Netcdf4, const Storage& storage = {}) {
    return NetcdfBuilder(path, format)
        .time(days)
        .lat(evenly(0, 1, 10))
        .lon(evenly(0, 1, 20))
        .variable(
            "v", {"time", "lat", "lon"}, [](At at) { return at["time"]; }, {}, storage)
        .write();
}

std::string faultOf(const std::string& path) {
    return errorOf([&] { readAll(*openSource({{path}})->field("v")); }).what();
}

bool resize(const std::string& path, qint64 change) {
    QFile file(path.c_str());
    return file.resize(file.size() + change);
}

}  // namespace

class StorageTest : public QObject {
    Q_OBJECT
private slots:
    void chunkedReadsMatchNetcdf() { QVERIFY(holds(anyChunkedReadMatchesTheLibrary)); }

    void whatWasNeverWrittenIsMissing() {
        const std::vector<std::string> axes{"time", "lat", "lon"};
        NetcdfBuilder builder(scratchPath());
        builder.time({0, 1}).lat({0, 1}).lon({0, 1, 2});
        builder.variable("chunked", {"lat", "lon"}, nullptr, {{"_FillValue", -9.0}}, {.chunks = {1, 2}});
        builder.variable("contiguous", {"lat", "lon"}, nullptr, {}, {SampleType::Int16});
        builder.variable("shorter", axes, nullptr, {}, {.filter = Storage::Deflate});
        const SourcePtr source = openSource({{builder.write()}});
        QCOMPARE(source->fields.size(), 3);
        for (const FieldPtr& field : source->fields) {
            QVERIFY(std::ranges::all_of(readAll(*field), [](float value) { return std::isnan(value); }));
        }
    }

    void manyFilesNeedFewHandlesAndReadFromManyThreads() {
        const std::string folder = scratchPath("");
        for (int k = 0; k < 120; ++k) {
            writeSteps(folder + std::to_string(k) + ".nc", {2.0 * k, 2.0 * k + 1},
                       k % 2 == 0 ? NetcdfBuilder::Netcdf4 : NetcdfBuilder::Classic);
        }
        rlimit usual{};
        getrlimit(RLIMIT_NOFILE, &usual);
        const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_NOFILE, &usual); });
        const rlimit few{55, usual.rlim_max};
        setrlimit(RLIMIT_NOFILE, &few);

        const FieldPtr field = openSource({{folder}})->field("");
        std::vector<double> found(240);
        parallelEach(30, [&](size_t task) {
            for (int step = task; step < 240; step += 30) {
                std::vector<float> map(200);
                field->read(mapBox(field->info(), step), map);
                found[step] = map.back();
            }
        });
        QCOMPARE(found, evenly(0, 1, 240));
    }

    void truncatedFilesAreNamed() {
        using enum NetcdfBuilder::Format;
        for (const auto format : {Classic, Offset64, Data64, Netcdf4}) {
            const std::string path = writeSteps(scratchPath("cut.nc"), {0, 1, 2}, format);
            QCOMPARE(faultOf(path), "nothing was thrown");
            QVERIFY(resize(path, -1));
            CHECK_CONTAINS(faultOf(path), "cut.nc is truncated");
            QVERIFY(QFile::resize(path.c_str(), 70));
            CHECK_CONTAINS(faultOf(path), "cut.nc is truncated");
        }
    }

    void aDamagedChunkIsNotTakenForData() {
        const std::string path =
            writeSteps(scratchPath(), {0}, NetcdfBuilder::Netcdf4, {.filter = Storage::Deflate});
        const Variable variable = *openNetcdf(path)->header().variable("v");
        const StoredChunk chunk = indexOf(path, variable)->chunks.at(0);
        QFile file(path.c_str());
        QVERIFY(file.open(QFile::ReadWrite) && file.seek(chunk.offset + chunk.bytes / 2));
        file.write("oops");
        file.close();
        CHECK_CONTAINS(faultOf(path), "a chunk of v cannot be decoded");
    }

    void aFileThatChangesIsNotReadOn() {
        for (const auto format : {NetcdfBuilder::Classic, NetcdfBuilder::Netcdf4}) {
            const std::string path = writeSteps(scratchPath(), {0, 1}, format);
            const FieldPtr field = openSource({{path}})->field("v");
            readAll(*field);
            QVERIFY(resize(path, -500));
            CHECK_CONTAINS(errorOf([&] { readAll(*field); }).what(), "has changed");
        }
    }

    // NetCDF-C hands a shell the name of any file that has HDF5's signature at 512 bytes, or a multiple.
    void aFilesNameReachesNoShell() {
        const std::string mark = scratchPath("mark"), path = scratchPath("$(touch $MARK).nc");
        qputenv("MARK", mark.c_str());
        NetcdfBuilder(path, NetcdfBuilder::Classic)
            .lat(evenly(0, 1, 30))
            .lon(evenly(0, 1, 30))
            .variable("v", {"lat", "lon"}, [](At) { return 1; })
            .write();
        QFile file(path.c_str());
        QVERIFY(file.open(QFile::ReadWrite) && file.seek(2048));
        file.write("\x89HDF\r\n\x1a\n");
        file.close();
        QCOMPARE(readAll(*openSource({{path}})->field("v")).back(), 1);
        QVERIFY(!QFile::exists(mark.c_str()));
    }

    void otherThingsAreNotNetcdf() {
        for (const char* content : {"", "lon,lat,value\n1,2,3\n"}) {
            QFile file(scratchPath("table.nc").c_str());
            QVERIFY(file.open(QFile::WriteOnly));
            file.write(content);
            file.close();
            CHECK_CONTAINS(faultOf(file.fileName().toStdString()), "table.nc is not a NetCDF file");
        }
        CHECK_CONTAINS(faultOf(scratchPath("*.nc")), "there is no file");
        CHECK_CONTAINS(faultOf(scratchPath("")), "holds no NetCDF files");
    }
};

QTEST_APPLESS_MAIN(StorageTest)
#include "storage_test.moc"
