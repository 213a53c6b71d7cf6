#include "tests/support/netcdf_builder.h"

#include <netcdf.h>
#include <netcdf_filter.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "data/netcdf/netcdf_dataset.h"

namespace fluxscope::test {
namespace {

void check(int status) {
    if (status != NC_NOERR)
        throw std::runtime_error(std::string("writing a test file: ") + nc_strerror(status));
}

nc_type netcdfType(SampleType type) {
    constexpr std::array<nc_type, 10> types{NC_BYTE, NC_UBYTE, NC_SHORT,  NC_USHORT, NC_INT,
                                            NC_UINT, NC_INT64, NC_UINT64, NC_FLOAT,  NC_DOUBLE};
    return types.at(static_cast<size_t>(type));
}

void putAttributes(int file, int id, const AttributeValues& attributes, SampleType ownType) {
    for (const auto& [name, value] : attributes) {
        if (const auto* text = std::get_if<std::string>(&value)) {
            check(nc_put_att_text(file, id, name.c_str(), text->size(), text->data()));
            continue;
        }
        const auto* bare = std::get_if<double>(&value);
        const Numbers numbers = bare ? Numbers{name == "_FillValue" ? ownType : SampleType::Float64, {*bare}}
                                     : std::get<Numbers>(value);
        check(nc_put_att_double(file, id, name.c_str(), netcdfType(numbers.type), numbers.values.size(),
                                numbers.values.data()));
    }
}

void defineStorage(int file, int id, const Storage& storage) {
    if (!storage.chunks.empty()) check(nc_def_var_chunking(file, id, NC_CHUNKED, storage.chunks.data()));
    if (storage.checksum) check(nc_def_var_fletcher32(file, id, NC_FLETCHER32));
    if (storage.shuffle || storage.filter == Storage::Deflate) {
        check(nc_def_var_deflate(file, id, storage.shuffle, storage.filter == Storage::Deflate, 1));
    }
    if (storage.filter == Storage::Zstd) check(nc_def_var_zstandard(file, id, 1));
    if (storage.filter == Storage::Bzip2) check(nc_def_var_bzip2(file, id, 1));
    if (storage.bigEndian) check(nc_def_var_endian(file, id, NC_ENDIAN_BIG));
}

}  // namespace

std::vector<double> evenly(double first, double step, int count) {
    std::vector<double> values(count);
    for (int k = 0; k < count; ++k) values[k] = first + k * step;
    return values;
}

double Sample::operator[](const std::string& dimension) const {
    return coordinates.at(std::ranges::find(dimensions, dimension) - dimensions.begin());
}

int Sample::index(const std::string& dimension) const {
    return indices.at(std::ranges::find(dimensions, dimension) - dimensions.begin());
}

NetcdfBuilder::NetcdfBuilder(std::string path, Format format) : path_(std::move(path)), format_(format) {}

NetcdfBuilder& NetcdfBuilder::dimension(const std::string& name, size_t length) {
    coordinates_[name] = evenly(0, 1, length);
    return *this;
}

NetcdfBuilder& NetcdfBuilder::axis(const std::string& name, const std::vector<double>& values,
                                   const AttributeValues& attributes) {
    coordinates_[name] = values;
    return variable(name, {name}, [](At at) { return at.coordinates[0]; }, attributes, {SampleType::Float64});
}

NetcdfBuilder& NetcdfBuilder::lon(const std::vector<double>& degrees) {
    return axis("lon", degrees, {{"units", "degrees_east"}});
}

NetcdfBuilder& NetcdfBuilder::lat(const std::vector<double>& degrees) {
    return axis("lat", degrees, {{"units", "degrees_north"}});
}

NetcdfBuilder& NetcdfBuilder::depth(const std::vector<double>& metres) {
    return axis("depth", metres, {{"units", "m"}, {"positive", "down"}});
}

NetcdfBuilder& NetcdfBuilder::time(const std::vector<double>& values, const std::string& units,
                                   const std::string& calendar) {
    return axis("time", values, {{"units", units}, {"calendar", calendar}});
}

NetcdfBuilder& NetcdfBuilder::bounds(const std::string& axis, const std::vector<double>& pairs) {
    std::ranges::find(entries_, axis, &Entry::name)->attributes["bounds"] = axis + "_bnds";
    const auto bound = [pairs](At at) { return pairs.at(2 * at.indices[0] + at.indices[1]); };
    return dimension("nv", 2).variable(axis + "_bnds", {axis, "nv"}, bound, {}, {SampleType::Float64});
}

NetcdfBuilder& NetcdfBuilder::variable(const std::string& name, const std::vector<std::string>& dimensions,
                                       Values values, const AttributeValues& attributes,
                                       const Storage& storage) {
    entries_.push_back({name, dimensions, std::move(values), attributes, storage});
    return *this;
}

NetcdfBuilder& NetcdfBuilder::global(const std::string& name, const std::string& value) {
    globals_[name] = value;
    return *this;
}

void NetcdfBuilder::writeValues(int file, int id, const Entry& entry) const {
    const size_t rank = entry.dimensions.size();
    std::vector<const std::vector<double>*> axes;
    std::vector<size_t> shape;
    for (const std::string& name : entry.dimensions) {
        axes.push_back(&coordinates_.at(name));
        shape.push_back(axes.back()->size());
    }
    Sample sample{entry.dimensions, std::vector<size_t>(rank), std::vector<double>(rank)};
    std::vector<double> values(product(shape));
    for (size_t k = 0; k < values.size(); ++k) {
        for (size_t d = rank, rest = k; d-- > 0; rest /= shape[d]) {
            sample.indices[d] = rest % shape[d];
            sample.coordinates[d] = (*axes[d])[sample.indices[d]];
        }
        values[k] = entry.values(sample);
    }
    check(nc_put_vara_double(file, id, std::vector<size_t>(rank).data(), shape.data(), values.data()));
}

std::string NetcdfBuilder::write() const {
    constexpr std::array modes{NC_NETCDF4, 0, NC_64BIT_OFFSET, NC_64BIT_DATA};
    const auto lock = lockNetcdf();
    int file = 0;
    check(nc_create(path_.c_str(), modes[format_], &file));
    putAttributes(file, NC_GLOBAL, globals_, SampleType::Float64);
    std::map<std::string, int> dimensionIds;
    for (const auto& [name, values] : coordinates_) {
        check(nc_def_dim(file, name.c_str(), name == "time" ? NC_UNLIMITED : values.size(),
                         &dimensionIds[name]));
    }
    for (const Entry& entry : entries_) {
        std::vector<int> ids(entry.dimensions.size());
        std::ranges::transform(entry.dimensions, ids.begin(),
                               [&](auto& name) { return dimensionIds.at(name); });
        int id = 0;
        check(nc_def_var(file, entry.name.c_str(), netcdfType(entry.storage.type), ids.size(), ids.data(),
                         &id));
        defineStorage(file, id, entry.storage);
        putAttributes(file, id, entry.attributes, entry.storage.type);
    }
    check(nc_enddef(file));
    for (int id = 0; id < entries_.size(); ++id) {
        if (entries_[id].values) writeValues(file, id, entries_[id]);
    }
    check(nc_close(file));
    return path_;
}

}  // namespace fluxscope::test
