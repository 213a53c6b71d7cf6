#include "data/source/same_run.h"

#include <algorithm>
#include <format>

#include "data/cf/cf_file.h"
#include "data/cf/packing.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

std::map<std::string, std::string> labelsOf(const Dataset& dataset) {
    const Header& header = dataset.header();
    std::map<std::string, std::string> labels = runLabels(header.attributes);
    // A model's cell areas are filed under whichever run came first.
    const auto isArea = [](const Variable& each) {
        return each.text("standard_name") == "cell_area" || each.name.starts_with("areacell");
    };
    const bool isFixed = header.attributes.contains("frequency")
                             ? header.attributes.at("frequency").text == "fx"
                             : std::ranges::any_of(header.variables, isArea);
    if (isFixed && std::ranges::count(header.variables, Role::Time, roleOf) == 0) {
        std::erase_if(labels,
                      [](const auto& label) { return !isOneOf(label.first, {"source_id", "model_id"}); });
        return labels;
    }
    for (const Variable& variable : header.variables) {
        if (variable.text("standard_name") == "realization" && variable.type != SampleType::Other &&
            std::ranges::count(variable.dimensions, size_t{1}, &Dimension::length) ==
                std::ssize(variable.dimensions))
            labels[variable.name] = numberText(Packing::readCoordinate(dataset, variable)[0]);
    }
    return labels;
}

}  // namespace

std::map<std::string, std::string> runLabels(const Attributes& attributes) {
    std::map<std::string, std::string> labels;
    for (const char* key : runAttributes) {
        if (attributes.contains(key)) labels[key] = attributes.at(key).text;
    }
    // A scenario continues its historical run. CESM names both, and ends each name with the member's number.
    if (labels.contains("experiment_id") && contains(lowerCase(labels["experiment_id"]), "hist"))
        labels.erase("experiment_id");
    if (labels.contains("case")) labels["case"].erase(0, labels["case"].rfind('.') + 1);
    return labels;
}

void checkSameRun(std::span<const std::shared_ptr<const Dataset>> datasets) {
    std::map<std::string, std::pair<std::string, const Dataset*>> firstToName;
    for (const auto& dataset : datasets) {
        for (const auto& [key, label] : labelsOf(*dataset)) {
            const auto& [theirs, first] = firstToName.try_emplace(key, label, dataset.get()).first->second;
            if (theirs == label) continue;
            throw Error(std::format("{} and {} differ in their {} ({} and {})", first->path(),
                                    dataset->path(), key, theirs, label),
                        "open them separately");
        }
    }
}

}  // namespace fluxscope
