#include "analysis/operation/writing.h"

#include <algorithm>

#include "analysis/operation/selection.h"
#include "analysis/operation/spread.h"
#include "data/core/text.h"
#include "data/source/reference.h"
#include "data/write/field_file.h"

namespace fluxscope {

Parameter fieldOutputParameter() {
    return {.name = "output",
            .type = Parameter::Type::File,
            .help = "The file to write: CF NetCDF (.nc), GeoTIFF (.tif) or XYZ text (.xyz)",
            .required = true,
            .choices = fieldEndings()};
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

void checkOutput(const Source& source, const Arguments& arguments) {
    if (!arguments.has("output")) return;
    const std::string path = arguments.text("output");
    fieldFormatOf(path);
    std::vector<std::string> inputs = source.files;
    for (const auto& [name, value] : arguments.all()) {
        for (const std::string& piece : split(name == "output" ? "" : value, "\n=\"'"))
            inputs.push_back(Reference(piece).path);
    }
    for (const std::string& file : inputs) {
        std::error_code error;
        if (std::filesystem::equivalent(file, path, error))
            throw Error(path + " is the source itself, or an input", "choose another name");
    }
}

Result written(std::span<const FieldPtr> fields, const Source& source, const Arguments& arguments,
               std::vector<std::string> notes, const Progress& progress) {
    const std::string path = arguments.text("output");
    std::ranges::copy(writeFields(fields, path, provenanceOf(source, arguments), progress),
                      std::back_inserter(notes));
    notes.push_back("Wrote " + path + ".");
    return {.notes = std::move(notes)};
}

Plan planWriting(const std::vector<FieldPtr>& fields, const SourcePtr& source, const Arguments& arguments,
                 const std::vector<std::string>& notes) {
    checkOutput(*source, arguments);
    const auto write = [=](const std::vector<FieldPtr>& made, const Progress& progress) {
        return written(made, *source, arguments, notes, progress);
    };
    return {.bytesToRead = bytesToRead(fields), .whole = std::bind_front(write, fields), .spread = [=] {
                return spreadFields(fields, write);
            }};
}

}  // namespace fluxscope
