// Lays fields out as the variables of a CF file, whatever its format.
#pragma once

#include <array>
#include <map>

#include "data/dataset/dataset.h"
#include "data/field/field.h"

namespace fluxscope {

// What an output says of its own making.
struct Provenance {
    std::string command;
    std::string version;                                  // of this program
    std::map<std::string, std::string> sourceAttributes;  // those that credit the data are passed on
};

struct OutputVariable {
    Variable variable;           // Float32 for a field; else Float64 or Int32
    FieldPtr field;              // null for a coordinate or another descriptor
    std::vector<double> values;  // of a descriptor
    bool followsTime = false;    // its first dimension is time

    // Of the entries for step, level, j and i, those for which a field has a dimension.
    std::vector<size_t> along(std::array<size_t, 4> entries) const;
};

std::vector<size_t> shapeOf(const Variable& variable);

struct CfLayout {
    Attributes attributes;
    std::vector<OutputVariable> variables;
    std::vector<std::string> notes;  // for the user: what could not be kept as it was
};

// The CF interpreter reads the result back as the same fields. The same fields always get the same names.
CfLayout layOut(std::span<const FieldPtr> fields, const Provenance& provenance);

Attributes globalAttributes(const Provenance& provenance);

// The meaning of a field, apart from where it lies.
Attributes fieldAttributes(const FieldInfo& info);

// How many steps and whole rows a writer should read at once, to decode each block of the source about once
// in bounded memory.
BlockShape readingBlock(const FieldInfo& info);

// The whole field in such blocks, each of one level.
std::vector<Box> readingBoxes(const FieldInfo& info);

}  // namespace fluxscope
