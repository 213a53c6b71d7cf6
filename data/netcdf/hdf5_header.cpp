#include "data/netcdf/hdf5_header.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "data/core/error.h"
#include "data/dataset/attributes.h"
#include "data/dataset/limits.h"
#include "data/netcdf/hdf5_handle.h"

namespace fluxscope {
namespace {

// NetCDF-4 gives a variable this prefix if it shares its name with a dimension and is not its coordinate.
constexpr std::string_view renamedPrefix = "_nc4_non_coord_";

SampleType sampleTypeOf(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    const size_t bytes = H5Tget_size(type);
    if (kind == H5T_FLOAT) return bytes <= 4 ? SampleType::Float32 : SampleType::Float64;
    if (kind != H5T_INTEGER || !std::has_single_bit(bytes) || bytes > 8) return SampleType::Other;
    return static_cast<SampleType>(2 * std::countr_zero(bytes) + (H5Tget_sign(type) == H5T_SGN_NONE ? 1 : 0));
}

// A dimension is stored as an array too, which HDF5 calls a scale.
struct Array {
    Variable variable;  // as yet without dimensions
    Hdf5Array stored;
    bool isScale = false;
    bool isVariable = true;
    bool unlimited = false;
    size_t length = 0;            // as a dimension
    std::vector<haddr_t> scales;  // the addresses of its dimensions
    std::vector<double>
        dimensionIds;  // a scale cannot have scales, so one of higher rank lists these instead
    double ownId = -1;
};

struct Link {
    std::string name;
    haddr_t address = 0;
};

class HeaderReader {
public:
    explicit HeaderReader(const ByteSource& bytes) : path_(bytes.name()), isRemote_(bytes.isRemote()) {}

    Hdf5Header read(hid_t file) {
        const Hdf5Handle root(H5Gopen2(file, "/", H5P_DEFAULT));
        check(root);
        readGroup(root, "", 0);
        numberScales();
        for (Array& array : arrays_) {
            for (size_t d = 0; d < array.stored.shape.size(); ++d) {
                Array* scale = scaleOf(array, d);
                if (scale && scale->unlimited) scale->length = std::max(scale->length, array.stored.shape[d]);
            }
        }
        for (Array& array : arrays_) nameDimensions(array);
        for (Array& array : arrays_) {
            if (!array.isVariable) continue;
            checkShape(array.variable, path_);
            array.variable.id = result_.arrays.size();
            result_.header.variables.push_back(std::move(array.variable));
            result_.arrays.push_back(std::move(array.stored));
        }
        return std::move(result_);
    }

private:
    void check(int64_t status) const {
        if (status < 0) throw Error(path_ + " is truncated or damaged", "copy or download it again");
    }

    std::vector<std::string> attributeNames(hid_t object) const {
        const auto note = [](hid_t, const char* name, const H5A_info_t*, void* into) noexcept {
            auto& names = *static_cast<std::vector<std::string>*>(into);
            names.emplace_back(name);
            return names.size() > attributeLimit.most ? H5_ITER_STOP : H5_ITER_CONT;
        };
        std::vector<std::string> names;
        check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names));
        attributeLimit.check(names.size(), path_);
        return names;
    }

    // In the order of their making, where the file has kept it. Links to elsewhere are not followed.
    std::vector<Link> linksOf(hid_t group) const {
        using Links = std::multimap<int64_t, Link>;
        const auto note = [](hid_t parent, const char* name, const H5L_info2_t* info, void* into) noexcept {
            auto& links = *static_cast<Links*>(into);
            Link link{name};
            if (info->type == H5L_TYPE_HARD &&
                H5VLnative_token_to_addr(parent, info->u.token, &link.address) >= 0) {
                links.emplace(info->corder_valid ? info->corder : 0, std::move(link));
            }
            return links.size() > variableLimit.most ? H5_ITER_STOP : H5_ITER_CONT;
        };
        Links links;
        check(H5Literate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &links));
        variableLimit.check(seen_.size() + links.size(), path_);
        std::vector<Link> ordered;
        for (auto& [order, link] : links) ordered.push_back(std::move(link));
        return ordered;
    }

    size_t lengthOf(hid_t attribute) const {
        const hssize_t length = H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute)));
        check(length);
        attributeLengthLimit.check(length, path_);
        return length;
    }

    Attribute readAttribute(hid_t object, const std::string& name) const {
        const Hdf5Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
        const Hdf5Handle type(H5Aget_type(attribute));
        const size_t length = lengthOf(attribute);
        const SampleType sampleType = sampleTypeOf(type);
        if (length == 0) return {.type = sampleType};
        if (sampleType != SampleType::Other) {
            std::vector<double> numbers(length);
            check(H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.data()));
            return numberAttribute(std::move(numbers), sampleType);
        }
        if (H5Tget_class(type) != H5T_STRING) return {};
        std::string text;
        if (H5Tis_variable_str(type) > 0) {
            std::vector<char*> strings(length);
            check(H5Aread(attribute, type, static_cast<void*>(strings.data())));
            for (char* string : strings) {
                text.append(string ? string : "").append(" ");
                H5free_memory(string);
            }
            return textAttribute(text);
        }
        const size_t width = H5Tget_size(type);
        attributeLengthLimit.check(static_cast<double>(length) * width, path_);
        std::string stored(length * width, 0);
        check(H5Aread(attribute, type, stored.data()));
        for (size_t at = 0; at < stored.size(); at += width) {
            text.append(&stored[at], strnlen(&stored[at], width)).append(width > 1 ? " " : "");
        }
        return textAttribute(text);
    }

    // An old-style reference to an object is its address.
    std::vector<haddr_t> readScales(hid_t dataset) const {
        const Hdf5Handle attribute(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
        const Hdf5Handle type(H5Tvlen_create(H5T_STD_REF_OBJ));
        std::vector<hvl_t> lists(lengthOf(attribute));
        if (H5Tget_class(Hdf5Handle(H5Aget_type(attribute))) != H5T_VLEN) return {};
        check(H5Aread(attribute, type, lists.data()));
        std::vector<haddr_t> scales;
        for (const hvl_t& list : lists) {
            scales.push_back(list.len > 0 ? *static_cast<const hobj_ref_t*>(list.p) : HADDR_UNDEF);
            H5free_memory(list.p);
        }
        return scales;
    }

    void readAttributes(hid_t dataset, Array& array) const {
        const std::vector<std::string> names = attributeNames(dataset);
        const size_t rank = array.stored.shape.size();
        array.isScale = rank > 0 && std::ranges::count(names, "CLASS") > 0 &&
                        readAttribute(dataset, "CLASS").text == "DIMENSION_SCALE";
        for (const std::string& name : names) {
            if (name == "DIMENSION_LIST") {
                array.scales = readScales(dataset);
            } else if (name == "_Netcdf4Coordinates") {
                if (array.isScale && rank > 1) array.dimensionIds = readAttribute(dataset, name).numbers;
            } else if (name == "_Netcdf4Dimid") {
                const auto ids = array.isScale ? readAttribute(dataset, name).numbers : std::vector<double>();
                if (!ids.empty()) array.ownId = ids[0];
            } else if (name == "NAME" && array.isScale) {
                array.isVariable =
                    !readAttribute(dataset, name).text.starts_with("This is a netCDF dimension but not");
            } else if (name != "REFERENCE_LIST" && !(name == "CLASS" && array.isScale)) {
                array.variable.attributes[name] = readAttribute(dataset, name);
            }
        }
    }

    // Opening the file again for each axis would take as long as the whole header.
    static void readIfAxis(hid_t dataset, Array& array) {
        const std::vector<size_t>& shape = array.stored.shape;
        const bool likeBounds = shape.size() == 2 && shape[1] == 2;
        const bool small = std::ranges::all_of(shape, [](size_t length) { return length <= 1 << 16; });
        const bool axis =
            shape.empty() || likeBounds || (shape.size() == 1 && (array.isScale || shape[0] == 1));
        if (!axis || !small || !array.isVariable || array.variable.type == SampleType::Other) return;
        // HDF5 leaves what was never written as it finds it.
        H5D_space_status_t status = H5D_SPACE_STATUS_ERROR;
        std::vector<std::byte> samples(product(shape) * sampleBytes(array.variable.type));
        if (H5Dget_space_status(dataset, &status) >= 0 && status == H5D_SPACE_STATUS_ALLOCATED &&
            H5Dread(dataset, nativeHdf5Type(array.variable.type), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                    samples.data()) >= 0) {
            array.stored.samples = std::move(samples);
        }
    }

    void readArray(hid_t dataset, const std::string& prefix, const Link& link) {
        const Hdf5Handle space(H5Dget_space(dataset));
        std::array<hsize_t, H5S_MAX_RANK> lengths{};
        std::array<hsize_t, H5S_MAX_RANK> most{};
        const int rank = H5Sget_simple_extent_dims(space, lengths.data(), most.data());
        check(rank);
        Array array{.unlimited = most[0] == H5S_UNLIMITED, .length = lengths[0]};
        array.stored = {prefix + link.name, {lengths.begin(), lengths.begin() + rank}};
        array.variable.name =
            prefix + link.name.substr(link.name.starts_with(renamedPrefix) ? renamedPrefix.size() : 0);
        array.variable.type = sampleTypeOf(Hdf5Handle(H5Dget_type(dataset)));
        readAttributes(dataset, array);
        if (array.isVariable && rank > 0 && H5Dget_offset(dataset) == HADDR_UNDEF &&
            H5Pget_chunk(Hdf5Handle(H5Dget_create_plist(dataset)), rank, lengths.data()) == rank) {
            array.variable.chunkShape.assign(lengths.begin(), lengths.begin() + rank);
        }
        // Of a remote file, the chunks of an axis are fetched better by its first read.
        if (!isRemote_ || array.variable.chunkShape.empty()) readIfAxis(dataset, array);
        if (array.isScale) scalesByAddress_[link.address] = arrays_.size();
        arrays_.push_back(std::move(array));
    }

    void readGroup(hid_t group, const std::string& prefix, int depth) {
        groupDepthLimit.check(depth, path_);
        for (const std::string& name : attributeNames(group)) {
            if (name == "_NCProperties" || name == "_nc3_strict" || result_.header.attributes.contains(name))
                continue;
            result_.header.attributes[name] = readAttribute(group, name);
        }
        std::vector<std::string> groups;
        std::exception_ptr failure;  // thrown last, so that one round finds all that a remote group lacks
        for (const Link& link : linksOf(group)) {
            if (!seen_.insert(link.address).second) continue;  // links can make a ring
            try {
                const Hdf5Handle object(H5Oopen(group, link.name.c_str(), H5P_DEFAULT));
                check(object);
                if (H5Iget_type(object) == H5I_DATASET) readArray(object, prefix, link);
                if (H5Iget_type(object) == H5I_GROUP) groups.push_back(link.name);
            } catch (const Error&) {
                if (!isRemote_) throw;
                failure = std::current_exception();
            }
        }
        if (failure) std::rethrow_exception(failure);
        for (const std::string& name : groups) {
            readGroup(Hdf5Handle(H5Gopen2(group, name.c_str(), H5P_DEFAULT)), prefix + name + "/", depth + 1);
        }
    }

    // Older files give no ids, and count their dimensions in order.
    void numberScales() {
        for (size_t k = 0; k < arrays_.size(); ++k) {
            if (!arrays_[k].isScale) continue;
            scalesById_.emplace(arrays_[k].ownId >= 0 ? arrays_[k].ownId : scalesById_.size(), k);
        }
    }

    Array* scaleOf(Array& array, size_t d) {
        const auto in = [&](const auto& places, const auto& keys) {
            return d < keys.size() && places.contains(keys[d]) ? &arrays_[places.at(keys[d])] : nullptr;
        };
        if (!array.isScale) return in(scalesByAddress_, array.scales);
        return d == 0 ? &array : in(scalesById_, array.dimensionIds);
    }

    // In plain HDF5, the nameless dimensions of a group are taken to be the same if their lengths are.
    void nameDimensions(Array& array) {
        const std::vector<size_t>& shape = array.stored.shape;
        const std::string prefix = array.variable.name.substr(0, array.variable.name.rfind('/') + 1);
        for (size_t d = 0; d < shape.size(); ++d) {
            const Array* scale = scaleOf(array, d);
            if (scale && (scale->unlimited || scale->length == shape[d])) {
                array.variable.dimensions.push_back({scale->variable.name, scale->length});
                continue;
            }
            const auto earlier = std::count(shape.begin(), shape.begin() + d, shape[d]);
            const std::string repeat = earlier > 0 ? "_" + std::to_string(earlier + 1) : "";
            array.variable.dimensions.push_back(
                {prefix + "dim_" + std::to_string(shape[d]) += repeat, shape[d]});
        }
    }

    const std::string& path_;
    bool isRemote_;
    Hdf5Header result_;
    std::vector<Array> arrays_;
    std::set<haddr_t> seen_;
    std::map<haddr_t, size_t> scalesByAddress_;
    std::map<double, size_t> scalesById_;
};

}  // namespace

Hdf5Header readHdf5Header(hid_t file, const ByteSource& bytes) { return HeaderReader(bytes).read(file); }

}  // namespace fluxscope
