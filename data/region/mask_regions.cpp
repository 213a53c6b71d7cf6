#include "data/region/mask_regions.h"

#include <mutex>
#include <set>

#include "data/align/remap.h"
#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

class Mask {
public:
    explicit Mask(const Field& field)
        : grid_(field.info().grid), values_(valuesIn(field, mapBox(field.info(), 0))) {}

    const std::vector<float>& values() const { return values_; }

    std::vector<double> sharesOf(float least, float most, const Grid& grid) {
        const std::scoped_lock lock(mutex_);
        if (std::exchange(remapped_, &grid) != &grid)
            remap_.emplace(*grid_, grid, Regridding{Resampling::Conservative});
        return remap_->sharesOf(values_, least, most);
    }

private:
    std::shared_ptr<const Grid> grid_;
    std::vector<float> values_;
    std::mutex mutex_;
    const Grid* remapped_ = nullptr;  // all of its regions are laid on one grid in turn
    std::optional<Remap> remap_;
};

std::map<float, std::string> meaningsOf(const FieldInfo& info) {
    const std::vector<std::string> values = split(info.attribute("flag_values"), ", ");
    const std::vector<std::string> words = split(info.attribute("flag_meanings"));
    std::map<float, std::string> meanings;
    for (size_t k = 0; k < values.size() && values.size() == words.size(); ++k) {
        if (const auto value = parseNumber(values[k])) meanings[static_cast<float>(*value)] = words[k];
    }
    return meanings;
}

}  // namespace

std::vector<Region> maskRegions(const Reference& reference,
                                const std::map<std::string, std::string>& overrides) {
    constexpr size_t mostRegions = 1000;
    const SourcePtr source = reference.open(overrides);
    const std::string first = reference.name.substr(0, reference.name.find(':'));
    const bool namesVariable = source->fields.size() != 1 || source->fields[0]->info().name == first;
    if (first.empty() && source->fields.size() > 1)
        throw Error(reference.path + " has several variables",
                    "name the mask, as in " + reference.path + ":" + source->fields[0]->info().name);
    const FieldPtr field = source->field(namesVariable ? first : "");
    const std::string wanted = namesVariable
                                   ? reference.name.substr(std::min(first.size() + 1, reference.name.size()))
                                   : reference.name;

    const auto mask = std::make_shared<Mask>(*field);
    std::set<float> numbers;
    for (const float value : mask->values()) {
        if (std::isnan(value) || !numbers.insert(value).second) continue;
        if (value != std::round(value) || numbers.size() > mostRegions)
            throw Error(field->info().name + " of " + reference.path + " is not a mask",
                        "give a map of at most 1000 different whole numbers");
    }
    const std::map<float, std::string> meanings = meaningsOf(field->info());
    // Where land is missing, 0 is sea outside the regions. Else it may be either.
    const bool hasHoles = std::ranges::any_of(mask->values(), [](float value) { return std::isnan(value); });
    std::vector<Region> regions;
    std::vector<std::string> names;
    for (const float number : numbers) {
        names.push_back(meanings.contains(number) ? meanings.at(number) : numberText(number));
        const bool isTaken =
            wanted.empty() ? number != 0 || meanings.contains(0)
                           : lowerCase(wanted) == lowerCase(names.back()) || parseNumber(wanted) == number;
        if (isTaken)
            regions.push_back({names.back(), nullptr, std::bind_front(&Mask::sharesOf, mask, number, number),
                               std::bind_front(&Mask::sharesOf, mask, hasHoles ? -INFINITY : 1, INFINITY)});
    }
    if (regions.empty())
        throw Error(reference.path + " has no region " + wanted,
                    names.empty() ? "" : "choose one of " + join(names));
    return regions;
}

}  // namespace fluxscope
