#include "data/source/reference.h"

#include <filesystem>

#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/field/derived.h"
#include "data/field/layers.h"
#include "data/remote/address.h"

namespace fluxscope {
namespace {

bool isThere(const std::string& path) {
    std::error_code error;
    return std::filesystem::exists(path, error);
}

}  // namespace

Reference::Reference(const std::string& text) : path(text) {
    if (isThere(text)) return;
    size_t colon = text.find(':');
    while (colon != std::string::npos && !isThere(text.substr(0, colon))) colon = text.find(':', colon + 1);
    // In a glob or an address, the name is what follows the last slash and colon.
    if (const size_t last = text.find_last_of(":/");
        colon == std::string::npos && last != std::string::npos && text[last] == ':')
        colon = last;
    if (colon == std::string::npos) return;
    path = text.substr(0, colon);
    name = text.substr(colon + 1);
}

bool Reference::namesFile() const {
    return isThere(path) || !name.empty() || path.find_first_of("/*.") != std::string::npos;
}

SourcePtr Reference::open(const std::map<std::string, std::string>& overrides) const {
    SourceSpec spec = {{path}};
    for (const auto& [key, value] : overrides) {
        if (key.starts_with(path + ":")) spec.overrides[key.substr(path.size() + 1)] = value;
    }
    return openSource(spec, {currentErrand.stop});
}

FieldPtr fieldNamedBy(const Source& source, const std::string& text,
                      const std::function<std::string(const Source&)>& choose) {
    const Reference reference(text);
    const bool isOwn =
        std::ranges::any_of(source.fields, [&](const FieldPtr& field) { return field->info().name == text; });
    if (isOwn || !reference.namesFile()) return source.field(text);
    const std::string prefix = withoutSecrets(reference.path) + ":";
    try {
        const SourcePtr other = reference.open(source.spec.overrides);
        const FieldPtr field =
            other->field(reference.name.empty() && choose ? choose(*other) : reference.name);
        FieldInfo info = storedLevels(field)->info();
        info.name = prefix + info.name;
        if (contains(lowerCase(std::filesystem::path(reference.path).stem().string()), "clim"))
            info.attributes.emplace("repeats", "yearly");
        return onLevelsOf(describedAs(storedLevels(field), info), *field);
    } catch (Error& error) {
        for (Question& question : error.questions) question.variable.insert(0, prefix);
        const std::string option = "choose one with --var";
        if (!error.remedy.starts_with(option)) throw;
        throw Error(error.cause, "name one after a colon" + error.remedy.substr(option.size()));
    }
}

}  // namespace fluxscope
