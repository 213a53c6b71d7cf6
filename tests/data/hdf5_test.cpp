// NetCDF-4 headers against NetCDF-C's own, groups, plain HDF5 and HDF-EOS5.
#include <netcdf.h>
#include <netcdf_mem.h>

#include <QDirIterator>
#include <QTest>
#include <numeric>

#include "data/netcdf/hdf5_handle.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/source/formats.h"
#include "tests/data/probing.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

// A line for each variable: its name, dimensions, chunks and count of attributes.
void describeGroup(int group, const std::string& prefix, std::map<int, std::string> dimensions,
                   QStringList& lines) {
    Name name{};
    int count = 0;
    std::array<int, NC_MAX_DIMS> ids{};
    nc_inq_dimids(group, &count, ids.data(), 0);
    for (const int id : std::span(ids).first(count)) {
        size_t length = 0;
        nc_inq_dim(group, id, name.data(), &length);
        dimensions[id] = " " + prefix + name.data() + "=" + std::to_string(length);
    }
    nc_inq_nvars(group, &count);
    for (int variable = 0; variable < count; ++variable) {
        int rank = 0;
        int attributes = 0;
        int storage = 0;
        std::array<size_t, 32> chunks{};
        nc_inq_var(group, variable, name.data(), nullptr, &rank, ids.data(), &attributes);
        nc_inq_var_chunking(group, variable, &storage, chunks.data());
        std::string line = prefix + name.data();
        for (int d = 0; d < rank; ++d) line += dimensions[ids[d]];
        for (int d = 0; d < rank && storage == NC_CHUNKED; ++d) line += " " + std::to_string(chunks[d]);
        lines << QString::fromStdString(line + " " + std::to_string(attributes));
    }
    nc_inq_grps(group, &count, ids.data());
    for (const int child : std::span(ids).first(count)) {
        nc_inq_grpname(child, name.data());
        describeGroup(child, prefix + name.data() + "/", dimensions, lines);
    }
}

void compareWithNetcdfC(const std::string& path) {
    QStringList ours;
    const auto dataset = openNetcdf(path);
    for (const Variable& variable : dataset->header().variables) {
        std::string line = variable.name;
        for (const auto& [name, length] : variable.dimensions)
            line += " " + name + "=" + std::to_string(length);
        for (const size_t length : variable.chunkShape) line += " " + std::to_string(length);
        ours << QString::fromStdString(line + " " + std::to_string(variable.attributes.size()));
    }
    QFile stored(QString::fromStdString(path));
    QVERIFY(stored.open(QFile::ReadOnly));
    QByteArray bytes = stored.readAll();
    int file = 0;
    QCOMPARE(nc_open_mem("/", NC_NOWRITE, bytes.size(), bytes.data(), &file), NC_NOERR);
    QStringList theirs;
    describeGroup(file, "", {}, theirs);
    nc_close(file);
    QCOMPARE(ours, theirs);
}

int defineVariable(int group, const char* name, const std::vector<int>& dimensions, nc_type type = NC_FLOAT) {
    int id = 0;
    nc_def_var(group, name, type, dimensions.size(), dimensions.data(), &id);
    return id;
}

// The cell numbered k holds k. Groups are made as needed.
void addArray(hid_t file, const char* name, const std::vector<hsize_t>& shape, bool write = true) {
    const Hdf5Handle links(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links, 1);
    const Hdf5Handle storage(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_chunk(storage, shape.size(), std::vector<hsize_t>(shape.size(), 2).data());
    H5Pset_deflate(storage, 1);
    const Hdf5Handle space(H5Screate_simple(shape.size(), shape.data(), nullptr));
    const Hdf5Handle array(H5Dcreate2(file, name, H5T_NATIVE_FLOAT, space, links, storage, H5P_DEFAULT));
    if (!write) return;
    std::vector<float> values(H5Sget_simple_extent_npoints(space));
    std::iota(values.begin(), values.end(), 0);
    H5Dwrite(array, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
}

std::string writeHdf5(const std::function<void(hid_t)>& fill) {
    const std::string path = scratchPath("plain.h5");
    fill(Hdf5Handle(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT)));
    return path;
}

std::string writeEos5(const std::string& text, const std::vector<std::string>& arrays) {
    return writeHdf5([&](hid_t file) {
        for (const std::string& name : arrays) addArray(file, ("HDFEOS/" + name).c_str(), {3, 4});
        const Hdf5Handle group(H5Gcreate2(file, "HDFEOS INFORMATION", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        const Hdf5Handle type(H5Tcopy(H5T_C_S1));
        H5Tset_size(type, text.size() + 1);
        const Hdf5Handle array(H5Dcreate2(group, "StructMetadata.0", type, Hdf5Handle(H5Screate(H5S_SCALAR)),
                                          H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str());
    });
}

std::string writeEos5Grid(const std::string& placement) {
    return writeEos5(eosGridText(placement, "H5T_NATIVE_FLOAT"), {"GRIDS/Land/Data Fields/leaf index"});
}

}  // namespace

class Hdf5Test : public QObject {
    Q_OBJECT
private slots:
    void groupsAndOddDimensionsAreAsNetcdfCHasThem() {
        const std::string path = scratchPath();
        int root = 0, group = 0, sub = 0, time = 0, x = 0, layer = 0, ownX = 0;
        nc_create(path.c_str(), NC_NETCDF4, &root);
        nc_def_grp(root, "ocean", &group);
        nc_def_grp(group, "deep", &sub);
        nc_def_dim(root, "time", NC_UNLIMITED, &time);
        nc_def_dim(root, "x", 2, &x);
        nc_def_dim(root, "layer", 3, &layer);
        nc_def_dim(group, "x", 3, &ownX);
        defineVariable(root, "layer", {layer, x});
        defineVariable(root, "x", {layer});
        defineVariable(root, "label", {time, x}, NC_CHAR);
        const std::array<float, 6> values{1, 2, 3, 4, 5, 6};
        const std::array<size_t, 2> start{};
        nc_put_vara_float(root, defineVariable(root, "time", {time}), start.data(),
                          std::array<size_t, 1>{1}.data(), values.data());
        nc_put_vara_float(sub, defineVariable(sub, "v", {time, ownX}), start.data(),
                          std::array<size_t, 2>{2, 3}.data(), values.data());
        std::array<const char*, 2> words{"two", "words"};
        nc_put_att_text(root, NC_GLOBAL, "title", 4, "root");
        nc_put_att_text(group, NC_GLOBAL, "title", 5, "group");
        nc_put_att_string(sub, NC_GLOBAL, "note", 2, words.data());
        QCOMPARE(nc_close(root), NC_NOERR);

        compareWithNetcdfC(path);
        const auto dataset = openNetcdf(path);
        QCOMPARE(dataset->header().variable("ocean/deep/v")->dimensions,
                 (std::vector<Dimension>{{"time", 2}, {"ocean/x", 3}}));
        QCOMPARE(samplesOf<float>(*dataset, "ocean/deep/v")[5], 6);
        QCOMPARE(samplesOf<float>(*dataset, "time"), (std::vector<float>{1, NC_FILL_FLOAT}));
        QCOMPARE(dataset->header().attributes.at("title").text, "root");
        QCOMPARE(dataset->header().attributes.at("note").text, "two words");
    }

    void realHeadersAreAsNetcdfCHasThem() {
        if (realData("").empty()) QSKIP("the real files are not here");
        for (QDirIterator files(realData("").c_str(), {"*.nc"}, QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            compareWithNetcdfC(files.next().toStdString());
        }
    }

    void plainHdf5WithARingOfLinks() {
        const auto dataset = openNetcdf(writeHdf5([](hid_t file) {
            addArray(file, "a/square", {3, 3});
            addArray(file, "a/line", {3});
            H5Lcreate_hard(file, "a", file, "a/again", H5P_DEFAULT, H5P_DEFAULT);
            H5Lcreate_external("other.h5", "v", file, "elsewhere", H5P_DEFAULT, H5P_DEFAULT);
        }));
        QCOMPARE(dataset->header().variables.size(), 2);
        const std::vector<Dimension>& square = dataset->header().variable("a/square")->dimensions;
        QVERIFY(square[0] != square[1] && square[0] == dataset->header().variable("a/line")->dimensions[0]);
        QCOMPARE(samplesOf<float>(*dataset, "a/square")[7], 7);
    }

    void hdfEos5GridsArePlaced() {
        const std::string degrees = writeEos5Grid(
            "\t\tUpperLeftPointMtrs=(10000000.000000,50000000.000000)\n\t\tLowerRightMtrs=(14000000.000000,"
            "47000000.000000)\n"
            "\t\tProjection=HE5_GCTP_GEO\n\t\tGridOrigin=HE5_HDFE_GD_UL\n");
        QCOMPARE(valueAt(*fieldOf(degrees, "leaf index"), {12.5, 48.5}), 6);
        const std::string sinusoidal = writeEos5Grid(
            "\t\tUpperLeftPointMtrs=(0.000000,3000.000000)\n\t\tLowerRightMtrs=(4000.000000,0.000000)\n"
            "\t\tProjection=HE5_GCTP_SNSOID\n\t\tProjParams=(6371007.181000,0,0,0,0,0,0,0,0,0,0,0,0)"
            "\n\t\tSphereCode=-1\n"
            "\t\tGridOrigin=HE5_HDFE_GD_UL\n");
        const double kilometre = 1000 / earthRadiusM / radiansPerDegree;
        QCOMPARE(valueAt(*fieldOf(sinusoidal, "leaf index"), {2.5 * kilometre, 1.5 * kilometre}), 6);
    }

    void aSwathNamesItsPositions() {
        const auto object = [](const std::string& name, const std::string& body) {
            return "OBJECT=" + name + "\n" + body + "\nEND_OBJECT=" + name + "\n";
        };
        const auto group = [](const std::string& name, const std::string& body) {
            return "GROUP=" + name + "\n" + body + "END_GROUP=" + name + "\n";
        };
        const auto field = [&](const std::string& kind, const std::string& number, const std::string& name) {
            return object(kind + "_" + number,
                          kind + "Name=\"" + name + "\"\nDimList=(\"along\",\"across\")");
        };
        const std::string swath =
            "SwathName=\"Pass\"\n" +
            group("Dimension", object("Dimension_1", "DimensionName=\"along\"\nSize=3") +
                                   object("Dimension_2", "DimensionName=\"across\"\nSize=4")) +
            group("GeoField", field("GeoField", "1", "Longitude") + field("GeoField", "2", "Latitude")) +
            group("DataField", field("DataField", "1", "ozone"));
        const std::string path =
            writeEos5(group("SwathStructure", group("SWATH_1", swath)) + "END\n",
                      {"SWATHS/Pass/Data Fields/ozone", "SWATHS/Pass/Geolocation Fields/Longitude",
                       "SWATHS/Pass/Geolocation Fields/Latitude"});
        const auto dataset = openDataset(path, formatOf(path));
        const Header& header = dataset->header();
        QCOMPARE(header.variable("ozone")->text("coordinates"), "Latitude Longitude");
        QCOMPARE(header.variable("ozone")->dimensions, header.variable("Latitude")->dimensions);
        QCOMPARE(samplesOf<float>(*dataset, "ozone")[6], 6);
    }

    void headersBeyondTheLimitsAreRefused() {
        const auto faultOf = [](const std::string& name, const std::vector<hsize_t>& shape) {
            return errorOf([&] {
                       openNetcdf(writeHdf5([&](hid_t file) { addArray(file, name.c_str(), shape, false); }));
                   })
                .cause;
        };
        CHECK_CONTAINS(faultOf("v", {hsize_t{1} << 32}), "plain.h5 has 4294967296 values along a dimension");
        CHECK_CONTAINS(faultOf("v", {1 << 20, 1 << 20, 1 << 20}), "values in a variable");
        CHECK_CONTAINS(faultOf(join(std::vector<std::string>(40, "g"), "/"), {2}),
                       "groups within each other");
    }
};

QTEST_APPLESS_MAIN(Hdf5Test)
#include "hdf5_test.moc"
