// GDAL's own driver for these is built on VRT, which is not registered.
#include "data/gdal/sentinel2.h"

#include <cpl_minixml.h>

#include <filesystem>
#include <regex>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/dataset/attributes.h"
#include "data/gdal/gdal_file.h"
#include "data/gdal/gdal_setup.h"
#include "data/gdal/georeference.h"

namespace fluxscope {
namespace {

// In the order of their band_id.
constexpr std::array bandNames = {"B01", "B02", "B03", "B04", "B05", "B06", "B07",
                                  "B08", "B8A", "B09", "B10", "B11", "B12"};
constexpr const char* sceneClasses =
    "saturated_or_defective dark_or_shadowed cloud_shadow vegetation not_vegetated water unclassified "
    "cloud_medium_probability cloud_high_probability thin_cirrus snow";

// Its folder and its zip hold the same.
class Product {
public:
    explicit Product(const std::string& path) : path_(path), isZip_(!std::filesystem::is_directory(path)) {
        const GdalScope gdal;
        const std::string root = isZip_ ? "/vsizip/{" + gdalPath(path) + "}/" : gdalPath(path) + "/";
        for (const char* name : CPLStringList(isZip_ ? VSIReadDir(root.c_str()) : nullptr)) {
            if (std::string_view(name).ends_with(".SAFE")) within_ = name + std::string("/");
        }
        for (const char* name : {"MTD_MSIL2A.xml", "MTD_MSIL1C.xml"}) {
            const std::string file = root + within_ + name;
            if (VSIStatBufL status; VSIStatL(file.c_str(), &status) != 0) continue;
            const CPLXMLTreeCloser tree(CPLParseXMLFile(file.c_str()));
            gdal.check(tree != nullptr, path + " has a damaged " + name, "download it again");
            isAtSurface = contains(name, "L2A");
            collect(tree.get(), 0);
            return;
        }
        throw Error(path + " has no MTD_MSIL2A.xml or MTD_MSIL1C.xml",
                    "check that it came whole; products from before December 2016 are not read");
    }

    // Of the elements whose name ends so. That of one with a band_id is followed by it.
    std::vector<std::string> texts(const std::string& ending) const {
        std::vector<std::string> all;
        for (const auto& [name, text] : elements_) {
            if (name.ends_with(ending)) all.push_back(text);
        }
        return all;
    }

    std::optional<double> number(const std::string& ending) const {
        return texts(ending).empty() ? std::nullopt : parseNumber(texts(ending)[0]);
    }

    std::shared_ptr<const GdalFile> image(const std::string& name) const {
        if (contains(name, "..")) throw Error(path_ + " names an image outside itself", "download it again");
        return std::make_shared<const GdalFile>(
            std::make_shared<FileBytes>(isZip_ ? path_ : path_ + "/" + name + ".jp2"),
            GdalFile::Driver::Jpeg2000, Sidecars(), isZip_ ? within_ + name + ".jp2" : "");
    }

    bool isAtSurface = false;

private:
    void collect(const CPLXMLNode* node, int depth) {
        for (; node && depth < 16; node = node->psNext) {
            if (node->eType != CXT_Element) continue;
            elements_.emplace_back(std::string(node->pszValue) + CPLGetXMLValue(node, "band_id", ""),
                                   trimmed(CPLGetXMLValue(node, nullptr, "")));
            collect(node->psChild, depth + 1);
        }
    }

    std::string path_;
    bool isZip_;
    std::string within_;
    std::vector<std::pair<std::string, std::string>> elements_;
};

// Since 2022, reflectances are stored with an offset.
Variable variableOf(const std::string& band, const Product& product, const std::string& path) {
    Variable variable = {.name = band, .type = SampleType::UInt16};
    Attributes& attributes = variable.attributes;
    attributes["_FillValue"] = numberAttribute({0}, variable.type);
    if (band == "SCL") {
        attributes["long_name"] = textAttribute("scene classification");
        attributes["flag_values"] = numberAttribute({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, variable.type);
        attributes["flag_meanings"] = textAttribute(sceneClasses);
        return variable;
    }
    const bool isReflectance = band.starts_with('B');
    const std::optional<double> quantum = product.number((!isReflectance        ? band + "_"
                                                          : product.isAtSurface ? "BOA_"
                                                                                : "") +
                                                         "QUANTIFICATION_VALUE");
    if (!(quantum > 0)) throw Error(path + " does not say how " + band + " is scaled", "download it again");
    const double offset =
        product.number("_ADD_OFFSET" + std::to_string(std::ranges::find(bandNames, band) - bandNames.begin()))
            .value_or(0);
    attributes["scale_factor"] = numberAttribute({1 / *quantum});
    attributes["add_offset"] = numberAttribute({offset / *quantum});
    attributes["missing_value"] = numberAttribute({65535}, variable.type);  // saturated
    attributes["units"] = textAttribute(band == "WVP" ? "cm" : "1");
    attributes["long_name"] = textAttribute(
        !isReflectance
            ? (band == "WVP" ? "water vapour" : "aerosol optical thickness")
            : (product.isAtSurface ? "surface reflectance in " : "top-of-atmosphere reflectance in ") + band);
    if (!product.isAtSurface) variable.name += "_toa";
    return variable;
}

}  // namespace

bool isSentinel2(const std::string& path) {
    const std::string name = lowerCase((std::filesystem::path(path) / "").parent_path().filename().string());
    return name.ends_with(".safe") || name.ends_with(".safe.zip") ||
           (name.starts_with("s2") && contains(name, "_msil") && name.ends_with(".zip"));
}

std::shared_ptr<const Dataset> openSentinel2(const std::string& path) {
    const Product product(path);
    std::map<std::string, std::string> images;  // the finest of each band
    static const std::regex spelling(R"(_(B\d\d|B8A|SCL|AOT|WVP)(_\d\dm)?$)");
    for (const char* element : {"IMAGE_FILE", "IMAGE_FILE_2A"}) {
        for (const std::string& name : product.texts(element)) {
            if (std::smatch found; name.size() < 500 && std::regex_search(name, found, spelling))
                images[found[1]] = std::min(images.try_emplace(found[1], name).first->second, name);
        }
    }
    if (images.empty()) throw Error(path + " lists no images", "download it again");
    const auto dataset = std::make_shared<AssembledDataset>(MemoryBytes(path, {}));
    for (const std::string& time : product.texts("PRODUCT_START_TIME"))
        dataset->attributes()["time_coverage_start"] = textAttribute(time);
    dataset->attributes()["source"] = textAttribute("Copernicus Sentinel-2");
    std::map<int, Georeference> grids;  // by their width
    for (const auto& [band, name] : images) {
        const std::shared_ptr<const GdalFile> file = product.image(name);
        Variable variable = variableOf(band, product, path);
        file->use([&](GDALDataset& raster) {
            const int width = raster.GetRasterXSize();
            if (!grids.contains(width))
                grids[width] = addGeoreference(*dataset, raster, "_" + std::to_string(width));
            grids[width].place(variable);
            int columns = 0, rows = 0;
            if (raster.GetRasterCount() > 0) raster.GetRasterBand(1)->GetBlockSize(&columns, &rows);
            variable.chunkShape = {static_cast<size_t>(rows), static_cast<size_t>(columns)};
            return rows > 0;
        });
        dataset->add(std::move(variable), [file](const Slab& slab, std::span<std::byte> samples) {
            file->use([&](GDALDataset& raster) {
                return raster.GetRasterBand(1)->RasterIO(GF_Read, slab.start[1], slab.start[0], slab.count[1],
                                                         slab.count[0], samples.data(), slab.count[1],
                                                         slab.count[0], GDT_UInt16, 0, 0) == CE_None;
            });
        });
    }
    return dataset;
}

}  // namespace fluxscope
