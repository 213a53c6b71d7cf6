#include "data/source/remote_files.h"

#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/gdal/gdal_datasets.h"
#include "data/netcdf/opendap.h"
#include "data/remote/fetch.h"
#include "data/remote/link.h"
#include "data/remote/remote_bytes.h"
#include "data/source/file_index.h"
#include "data/source/remote_paths.h"
#include "data/zarr/zarr_dataset.h"

namespace fluxscope {
namespace {

// A signed address lets no other file be read, and a bucket may deny what is not there, so a denial counts as
// none.
Sidecars sidecarsOf(const Address& raster) {
    static const std::array<std::string, 6> endings = {".tif.aux.xml", ".tif.msk", ".tif.ovr",
                                                       ".tfw",         ".tifw",    ".wld"};
    const std::string name = raster.name();
    Sidecars sidecars;
    for (const std::string& ending : endings) sidecars[ending] = nullptr;
    overlapEach(endings.size(), endings.size(), [&](int k) {
        const bool isAdded = endings[k].starts_with(".tif.");
        try {
            sidecars.at(endings[k]) =
                openRemoteFile(raster.parent() / (isAdded ? name + endings[k].substr(4)
                                                          : name.substr(0, name.rfind('.')) + endings[k]));
        } catch (const LinkFailure& failure) {
            if (!isRefusal(failure)) throw;
        }
    });
    return sidecars;
}

std::shared_ptr<const Dataset> openWhatIsThere(const Address& address) {
    if (isNamedAsStore(address.name()) || address.path.ends_with('/')) return openZarr(remoteStore(address));
    const bool triesOpendapFirst = isNamedAsOpendap(address);
    if (const auto served = triesOpendapFirst ? openOpendap(address) : nullptr) return served;
    BytesPtr file;
    std::exception_ptr refusal;
    try {
        file = openRemoteFile(address);
    } catch (const LinkFailure& failure) {
        if (!isRefusal(failure)) throw;
        refusal = std::current_exception();
    }
    const Format format = file ? formatOf(*file) : Format::Unknown;
    if (const auto served = format == Format::Unknown && !triesOpendapFirst ? openOpendap(address) : nullptr)
        return served;
    if (refusal) std::rethrow_exception(refusal);
    if (!file)
        throw LinkFailure(Error("there is no file " + address.shown(), "check the address"), Recovery::None);
    return format == Format::Tiff ? openGeoTiff(file, sidecarsOf(address)) : openDataset(file, format);
}

// A model writes the bounds of each step as a chunk of its own, between the maps: a request for each.
void dropSlowBounds(Header& header) {
    constexpr size_t mostChunks = 64;
    std::vector<std::string> slow;
    for (Variable& axis : header.variables) {
        const Variable* bounds = header.variable(axis.text("bounds"));
        if (!bounds || bounds->chunkShape.empty() || !contains(axis.text("units"), " since ") ||
            bounds->dimensions[0].length <= mostChunks * bounds->chunkShape[0])
            continue;
        slow.push_back(bounds->name);
        axis.attributes.erase("bounds");
        header.attributes[provisionalMark] = {};
    }
    std::erase_if(header.variables,
                  [&](const Variable& variable) { return std::ranges::count(slow, variable.name) > 0; });
}

}  // namespace

std::shared_ptr<const Dataset> openRemoteDataset(const std::string& address, bool isFirst,
                                                 bool skipsSlowBounds) {
    std::shared_ptr<const Dataset> dataset;
    withSecondLook([&] { dataset = openWhatIsThere(Address(address)); });
    Header header = dataset->header();
    if (skipsSlowBounds) dropSlowBounds(header);
    return withCoordinatesAtHand(dataset, std::move(header), isFirst ? size_t{64} << 20 : size_t{256} << 10);
}

}  // namespace fluxscope
