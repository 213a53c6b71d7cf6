#include "data/source/open_datasets.h"

#include "data/netcdf/netcdf_dataset.h"

namespace fluxscope {

std::vector<std::shared_ptr<const Dataset>> openDatasets(std::span<const std::string> files,
                                                         const Progress& progress) {
    std::vector<std::shared_ptr<const Dataset>> datasets;
    for (const std::string& file : files) {
        progress.advanceTo(static_cast<double>(datasets.size()) / files.size());
        datasets.push_back(openNetcdf(file));
    }
    return datasets;
}

}  // namespace fluxscope
