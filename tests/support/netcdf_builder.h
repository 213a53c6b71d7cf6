// Writes small NetCDF files for tests, with values from lambdas:
//
//   NetcdfBuilder(path)
//       .time({0, 1}).depth({0, 50}).lat(evenly(-89.5, 1, 180)).lon(evenly(0.5, 1, 360))
//       .variable("doc", {"time", "depth", "lat", "lon"}, [](At at) { return 70 - at["depth"] / 10; },
//                 {{"units", "mmol m-3"}})
//       .write();
#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "data/dataset/dataset.h"

namespace fluxscope::test {

std::vector<double> evenly(double first, double step, int count);

// Numbers of a given type. A bare number is a double, except that _FillValue takes its variable's type.
struct Numbers {
    SampleType type = SampleType::Float64;
    std::vector<double> values;
};
using AttributeValues = std::map<std::string, std::variant<std::string, double, Numbers>>;

struct Storage {
    SampleType type = SampleType::Float32;
    std::vector<size_t> chunks;  // empty for the library's choice
    bool shuffle = false;
    enum Filter { None, Deflate, Zstd, Bzip2 } filter = None;
    bool checksum = false;
    bool bigEndian = false;
};

// One sample of a variable.
struct Sample {
    std::vector<std::string> dimensions;
    std::vector<size_t> indices;
    std::vector<double> coordinates;

    // The coordinate along a dimension, or the index if it has no axis.
    double operator[](const std::string& dimension) const;
    int index(const std::string& dimension) const;
};
using At = const Sample&;

class NetcdfBuilder {
public:
    enum Format { Netcdf4, Classic, Offset64, Data64 };
    using Values = std::function<double(At)>;

    explicit NetcdfBuilder(std::string path, Format format = Netcdf4);

    // A dimension named "time" is unlimited.
    NetcdfBuilder& dimension(const std::string& name, size_t length);
    NetcdfBuilder& axis(const std::string& name, const std::vector<double>& values,
                        const AttributeValues& attributes);

    // The axes "lon", "lat", "depth" (m, down) and "time".
    NetcdfBuilder& lon(const std::vector<double>& degrees);
    NetcdfBuilder& lat(const std::vector<double>& degrees);
    NetcdfBuilder& depth(const std::vector<double>& metres);
    NetcdfBuilder& time(const std::vector<double>& values, const std::string& units = "days since 2000-01-01",
                        const std::string& calendar = "standard");

    // Bounds for an axis, two to a value.
    NetcdfBuilder& bounds(const std::string& axis, const std::vector<double>& pairs);

    // `values` gives the samples as stored, before any packing is undone. If it is null, none are written.
    NetcdfBuilder& variable(const std::string& name, const std::vector<std::string>& dimensions,
                            Values values, const AttributeValues& attributes = {},
                            const Storage& storage = {});

    NetcdfBuilder& global(const std::string& name, const std::string& value);

    // Returns the path.
    std::string write() const;

private:
    struct Entry {
        std::string name;
        std::vector<std::string> dimensions;
        Values values;
        AttributeValues attributes;
        Storage storage;
    };
    void writeValues(int file, int id, const Entry& entry) const;

    std::string path_;
    Format format_;
    std::map<std::string, std::vector<double>> coordinates_;  // by dimension
    std::vector<Entry> entries_;
    AttributeValues globals_;
};

}  // namespace fluxscope::test
