// HDF4 and HDF5 through GDAL's arrays, which know where HDF-EOS grids lie.
#include <algorithm>

#include "data/core/text.h"
#include "data/dataset/attributes.h"
#include "data/dataset/limits.h"
#include "data/gdal/gdal_datasets.h"
#include "data/gdal/gdal_file.h"
#include "data/gdal/georeference.h"
#include "data/gdal/hdf_conventions.h"

namespace fluxscope {
namespace {

SampleType typeOf(const GDALExtendedDataType& type) {
    return type.GetClass() == GEDTC_NUMERIC ? sampleTypeOf(type.GetNumericDataType()) : SampleType::Other;
}

void addAttributes(const GDALIHasAttribute& owner, Attributes& attributes, const std::string& path) {
    for (const auto& attribute : owner.GetAttributes()) {
        attributeLengthLimit.check(attribute->GetTotalElementsCount(), path);
        const SampleType type = typeOf(attribute->GetDataType());
        if (type != SampleType::Other) {
            attributes.emplace(attribute->GetName(), numberAttribute(attribute->ReadAsDoubleArray(), type));
        } else if (attribute->GetDataType().GetClass() == GEDTC_STRING) {
            const char* text = attribute->ReadAsString();
            attributes.emplace(attribute->GetName(), textAttribute(text ? text : ""));
        }
    }
}

struct ArrayReader {
    std::shared_ptr<const GdalFile> file;
    std::vector<std::string> groups;  // from the root down; an HDF4 name may itself hold a slash
    std::string name;
    SampleType type = SampleType::Other;

    void operator()(const Slab& slab, std::span<std::byte> samples) const {
        const std::vector<GUInt64> start(slab.start.begin(), slab.start.end());
        file->use([&](GDALDataset& dataset) {
            auto group = dataset.GetRootGroup();
            for (const std::string& each : groups) group = group ? group->OpenGroup(each) : nullptr;
            const auto array = group ? group->OpenMDArray(name) : nullptr;
            return array && array->Read(start.data(), slab.count.data(), nullptr, nullptr,
                                        GDALExtendedDataType::Create(gdalTypeOf(type)), samples.data());
        });
    }
};

// The first edge and the step of a grid's axis, which GDAL works out from the corners.
std::optional<std::pair<double, double>> spacingOf(const GDALDimension& dimension) {
    const auto axis = dimension.GetIndexingVariable();
    double first = 0;
    double step = 0;
    if (!axis || !axis->IsRegularlySpaced(first, step)) return std::nullopt;
    return std::pair{first - step / 2, step};
}

class HeaderReader {
public:
    HeaderReader(AssembledDataset& dataset, std::shared_ptr<const GdalFile> file, bool hdf4)
        : dataset_(dataset), file_(std::move(file)), hdf4_(hdf4) {}

    void read(const GDALGroup& root) {
        list(root, {});
        addTimeCoverage(dataset_.attributes());
        std::map<std::string, int> uses;
        for (const Listed& each : arrays_) ++uses[each.array->GetName()];
        for (Listed& each : arrays_) {
            const std::string& own = each.array->GetName();
            each.name = uses[own] == 1 ? own : prefixOf(each.groups) + own;
        }
        for (const Listed& each : arrays_) add(each);
    }

private:
    struct Listed {
        std::shared_ptr<GDALMDArray> array;
        std::vector<std::string> groups;
        std::string name;
    };

    // Without the groups that every HDF-EOS file has.
    static std::string prefixOf(const std::vector<std::string>& groups) {
        constexpr std::array standard{"eos_grids", "swaths", "scientific_datasets", "HDFEOS",
                                      "GRIDS",     "SWATHS", "Data Fields",         "Geolocation Fields"};
        std::string prefix;
        for (const std::string& group : groups) {
            if (std::ranges::count(standard, group) == 0) prefix += group + "/";
        }
        return prefix;
    }

    void list(const GDALGroup& group, const std::vector<std::string>& groups) {
        groupDepthLimit.check(groups.size(), dataset_.path());
        variableLimit.check(groups_.size(), dataset_.path());
        addAttributes(group, dataset_.attributes(), dataset_.path());
        const std::vector<std::string> names = group.GetMDArrayNames();
        variableLimit.check(arrays_.size() + names.size(), dataset_.path());
        const bool isGrid =
            groups.size() > 1 && (groups.end()[-2] == "eos_grids" || groups.end()[-2] == "GRIDS");
        for (const std::string& name : names) {
            if (isGrid && (name == "XDim" || name == "YDim")) continue;  // see gridOf()
            if (auto array = group.OpenMDArray(name)) arrays_.push_back({std::move(array), groups});
        }
        for (const std::string& name : group.GetGroupNames()) {
            std::vector<std::string> below = groups;
            below.push_back(name);
            if (const auto child = group.OpenGroup(name)) list(*groups_.emplace_back(child), below);
        }
    }

    // Null unless the array is on an HDF-EOS grid.
    const Georeference* gridOf(const GDALMDArray& array) {
        const auto& dimensions = array.GetDimensions();
        const auto named = [&](const char* name) {
            return std::ranges::find(dimensions, name, &GDALDimension::GetName);
        };
        const auto x = named("XDim");
        const auto y = named("YDim");
        if (x == dimensions.end() || y == dimensions.end()) return nullptr;
        const std::string& key = (*x)->GetFullName();
        if (grids_.contains(key)) return &grids_[key];
        const auto system = array.GetSpatialRef();
        const auto across = spacingOf(**x);
        const auto down = spacingOf(**y);
        if (!system || !across || !down) return nullptr;
        const GeoTransform transform{across->first, across->second, 0, down->first, 0, down->second};
        const std::string suffix = "_grid" + std::to_string(grids_.size() + 1);  // a field may be called lat
        return &(grids_[key] = addGeoreference(dataset_, (*x)->GetSize(), (*y)->GetSize(), transform,
                                               system.get(), suffix));
    }

    // A dimension takes the name of the array that is its coordinate.
    std::string nameOf(const GDALDimension& dimension) const {
        const auto axis = dimension.GetIndexingVariable();
        for (const Listed& each : arrays_) {
            if (axis && each.array->GetFullName() == axis->GetFullName()) return each.name;
        }
        std::vector<std::string> groups = split(dimension.GetFullName(), "/");
        if (!groups.empty()) groups.pop_back();
        // GDAL calls every nameless dimension dim0, dim1 and so on, whatever its length.
        const bool nameless = !dimension.GetFullName().starts_with('/');
        return prefixOf(groups) + dimension.GetName() +
               (nameless ? "_" + std::to_string(dimension.GetSize()) : "");
    }

    // The longitudes and latitudes of a swath, if they are on the field's own points.
    std::string geolocationOf(const Listed& field) const {
        if (field.groups.empty() || field.groups.back() != "Data Fields") return {};
        std::vector<std::string> groups = field.groups;
        groups.back() = "Geolocation Fields";
        const auto hasDimension = [&](const auto& dimension) {
            return std::ranges::count(field.array->GetDimensions(), dimension->GetName(),
                                      &GDALDimension::GetName) > 0;
        };
        std::vector<std::string> names;
        for (const Listed& each : arrays_) {
            const std::string name = lowerCase(each.array->GetName());
            if (each.groups == groups && (name == "longitude" || name == "latitude") &&
                std::ranges::all_of(each.array->GetDimensions(), hasDimension)) {
                names.push_back(each.name);
            }
        }
        return join(names, " ");
    }

    void add(const Listed& listed) {
        const GDALMDArray& array = *listed.array;
        Variable variable{.name = listed.name, .type = typeOf(array.GetDataType())};
        addAttributes(array, variable.attributes, dataset_.path());
        const Georeference* grid = gridOf(array);
        for (const auto& dimension : array.GetDimensions()) {
            const bool placed = grid && (dimension->GetName() == "XDim" || dimension->GetName() == "YDim");
            variable.dimensions.push_back(!placed ? Dimension{nameOf(*dimension), dimension->GetSize()}
                                          : dimension->GetName() == "XDim" ? grid->x
                                                                           : grid->y);
        }
        if (grid) {
            variable.attributes.erase("coordinates");
            variable.attributes.erase("grid_mapping");
            if (!grid->mapping.empty()) variable.attributes["grid_mapping"] = textAttribute(grid->mapping);
        } else if (const std::string names = geolocationOf(listed); !names.empty()) {
            variable.attributes["coordinates"] = textAttribute(names);
        }
        if (const std::string name = lowerCase(array.GetName()); name == "longitude" || name == "latitude") {
            variable.attributes.emplace("standard_name", textAttribute(name));
        }
        if (array.GetRawNoDataValue() && variable.type != SampleType::Other) {
            variable.attributes.emplace("_FillValue",
                                        numberAttribute({array.GetNoDataValueAsDouble()}, variable.type));
        }
        const auto conventions = dataset_.attributes().find("Conventions");
        const bool cf =
            conventions != dataset_.attributes().end() && contains(conventions->second.text, "CF");
        restateAsCf(variable, {.hdf4 = hdf4_ && !cf, .eosGrid = grid != nullptr});
        const ArrayReader reader{file_, listed.groups, array.GetName(), variable.type};
        dataset_.add(std::move(variable), reader);
    }

    AssembledDataset& dataset_;
    std::shared_ptr<const GdalFile> file_;
    bool hdf4_;
    std::vector<std::shared_ptr<GDALGroup>> groups_;  // a grid's axes live only as long as its group
    std::vector<Listed> arrays_;
    std::map<std::string, Georeference> grids_;  // by the full name of their x
};

std::shared_ptr<const Dataset> openHdf(const BytesPtr& bytes, GdalFile::Driver driver) {
    const auto file = std::make_shared<const GdalFile>(bytes, driver);
    const auto dataset = std::make_shared<AssembledDataset>(*bytes);
    file->use([&](GDALDataset& opened) {
        const auto root = opened.GetRootGroup();
        if (root) HeaderReader(*dataset, file, driver == GdalFile::Driver::Hdf4).read(*root);
        return root != nullptr;
    });
    return dataset;
}

}  // namespace

std::shared_ptr<const Dataset> openHdf4(const BytesPtr& bytes) {
    return openHdf(bytes, GdalFile::Driver::Hdf4);
}
std::shared_ptr<const Dataset> openHdf5(const BytesPtr& bytes) {
    return openHdf(bytes, GdalFile::Driver::Hdf5);
}

}  // namespace fluxscope
