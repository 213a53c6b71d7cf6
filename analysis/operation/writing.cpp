#include "analysis/operation/writing.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/operation/selection.h"
#include "data/core/text.h"
#include "data/write/field_file.h"

namespace fluxscope {

Parameter fieldOutputParameter() {
    return {.name = "output",
            .type = Parameter::Type::File,
            .help = "The file to write: CF NetCDF (.nc) or GeoTIFF (.tif)",
            .required = true};
}

std::vector<FieldPtr> chooseFields(const Source& source, const Arguments& arguments) {
    const std::string text = arguments.text("var");
    const auto isWhole = [&](const FieldPtr& field) { return field->info().name == text; };
    const std::vector<std::string> names = split(text, ",");
    if (names.size() < 2 || std::ranges::any_of(source.fields, isWhole)) return {source.field(text)};
    std::vector<FieldPtr> fields;
    for (const std::string& name : names) {
        const FieldPtr field = source.field(trimmed(name));
        if (std::ranges::count(fields, field) == 0) fields.push_back(field);
    }
    return fields;
}

Provenance provenanceOf(const Source& source, const Arguments& arguments) {
    return {arguments.command(), programVersion(), source.attributes};
}

Plan planWriting(std::vector<FieldPtr> fields, const Source& source, const Arguments& arguments,
                 std::vector<std::string> notes) {
    const std::string path = arguments.text("output");
    fieldFormatOf(path);
    for (const std::string& file : source.files) {
        std::error_code error;
        if (std::filesystem::equivalent(file, path, error))
            throw Error(path + " is the source itself", "choose another name");
    }
    const double bytes = bytesToRead(fields);
    return {.runPart =
                [fields = std::move(fields), path, provenance = provenanceOf(source, arguments)](
                    int, const Progress& progress) {
                    return nlohmann::json(writeFields(fields, path, provenance, progress));
                },
            .merge =
                [path, notes = std::move(notes)](std::span<const nlohmann::json> parts) {
                    Result result{.notes = notes};
                    for (const nlohmann::json& note : parts[0]) result.notes.push_back(note);
                    result.notes.push_back("Wrote " + path + ".");
                    return result;
                },
            .bytesToRead = bytes};
}

}  // namespace fluxscope
