// Two models, scenarios or ensemble members can follow each other in time and still not be one series.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "data/dataset/dataset.h"

namespace fluxscope {

// The global attributes by which CMIP, CORDEX and CESM name a run.
inline constexpr std::array runAttributes = {"source_id",
                                             "model_id",
                                             "variant_label",
                                             "member_id",
                                             "realization",
                                             "physics_version",
                                             "initialization_method",
                                             "driving_model_id",
                                             "driving_model_ensemble_member",
                                             "driving_source_id",
                                             "driving_variant_label",
                                             "experiment_id",
                                             "case"};

// Two files are of different runs if both have a key and its labels differ.
std::map<std::string, std::string> runLabels(const Attributes& attributes);

// Throws, naming two files, if their metadata tells their runs apart.
void checkSameRun(std::span<const std::shared_ptr<const Dataset>> datasets);

}  // namespace fluxscope
