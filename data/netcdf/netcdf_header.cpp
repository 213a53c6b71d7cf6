#include "data/netcdf/netcdf_header.h"

#include <netcdf.h>

#include <algorithm>
#include <array>

#include "data/core/at_exit.h"
#include "data/core/error.h"
#include "data/dataset/attributes.h"
#include "data/dataset/limits.h"

namespace fluxscope {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

// In the order of SampleType.
constexpr std::array<nc_type, 10> netcdfTypes{NC_BYTE, NC_UBYTE, NC_SHORT,  NC_USHORT, NC_INT,
                                              NC_UINT, NC_INT64, NC_UINT64, NC_FLOAT,  NC_DOUBLE};

SampleType sampleType(nc_type type) {
    return static_cast<SampleType>(std::ranges::find(netcdfTypes, type) - netcdfTypes.begin());
}

struct HeaderReader {
    const std::string& path;
    int file;

    Attribute attribute(int variable, const char* name) const {
        nc_type type = NC_NAT;
        size_t length = 0;
        checkNetcdf(nc_inq_att(file, variable, name, &type, &length), path);
        attributeLengthLimit.check(length, path);
        if (type == NC_CHAR) {
            std::string text(length, 0);
            checkNetcdf(nc_get_att_text(file, variable, name, text.data()), path);
            return textAttribute(text);
        }
        if (type == NC_STRING) {
            std::vector<char*> texts(length);
            checkNetcdf(nc_get_att_string(file, variable, name, texts.data()), path);
            const AtExit freeing([&] { nc_free_string(length, texts.data()); });
            return textAttribute(length > 0 && texts[0] ? texts[0] : "");
        }
        std::vector<double> numbers(length);
        checkNetcdf(nc_get_att_double(file, variable, name, numbers.data()), path);
        return numberAttribute(std::move(numbers), sampleType(type));
    }

    Attributes attributes(int variable) const {
        int count = 0;
        checkNetcdf(nc_inq_varnatts(file, variable, &count), path);
        attributeLimit.check(count, path);
        Attributes result;
        for (int k = 0; k < count; ++k) {
            Name name{};
            checkNetcdf(nc_inq_attname(file, variable, k, name.data()), path);
            result[name.data()] = attribute(variable, name.data());
        }
        return result;
    }

    Dimension dimension(int id) const {
        Name name{};
        size_t length = 0;
        checkNetcdf(nc_inq_dim(file, id, name.data(), &length), path);
        return {name.data(), length};
    }

    Variable variable(int id) const {
        Name name{};
        nc_type type = NC_NAT;
        int rank = 0;
        checkNetcdf(nc_inq_var(file, id, name.data(), &type, &rank, nullptr, nullptr), path);
        std::vector<int> ids(rank);
        checkNetcdf(nc_inq_vardimid(file, id, ids.data()), path);
        Variable result{
            .name = name.data(), .type = sampleType(type), .attributes = attributes(id), .id = id};
        for (const int each : ids) result.dimensions.push_back(dimension(each));
        checkShape(result, path);
        return result;
    }

    Header header() const {
        Header result{.attributes = attributes(NC_GLOBAL)};
        int count = 0;
        checkNetcdf(nc_inq_nvars(file, &count), path);
        variableLimit.check(count, path);
        for (int id = 0; id < count; ++id) result.variables.push_back(variable(id));
        return result;
    }
};

}  // namespace

void checkNetcdf(int status, const std::string& path) {
    if (status == NC_NOERR) return;
    if (status == NC_ENOTNC || status == NC_ENOTBUILT) {
        throw Error(path + " is not a NetCDF file", "convert it to NetCDF, or check that it came whole");
    }
    throw Error(path + " is truncated or damaged (" + nc_strerror(status) + ")", "copy or download it again");
}

Header readNetcdfHeader(int file, const std::string& path) { return HeaderReader{path, file}.header(); }

}  // namespace fluxscope
