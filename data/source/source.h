// A source is one or more files opened as one set of fields.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/core/error.h"
#include "data/core/progress.h"
#include "data/field/field.h"

namespace fluxscope {

struct SourceSpec {
    std::vector<std::string> paths;                // files, folders or globs
    std::map<std::string, std::string> overrides;  // "VARIABLE.ATTRIBUTE" to value
    bool operator==(const SourceSpec&) const = default;
};

// The variables that hold the flow through the faces of a C-grid's cells, as the model has it.
struct FaceCurrents {
    std::array<std::string, 2> names;  // empty if the currents are not staggered
    std::array<int, 2> signs;          // 1 if a positive value flows toward a higher index, else -1
};

// In m/s, on one grid with the same levels and steps.
struct Currents {
    FieldPtr east;
    FieldPtr north;
    FieldPtr up;  // null if the source has no vertical velocity
    FaceCurrents faces;
};

struct SkippedVariable {
    std::string name;
    Error fault;  // its questions are the metadata that would let it be read, if any would
};

class FarSource;
struct GridCoordinates;
struct Overview;

struct Source {
    SourceSpec spec;
    std::vector<std::string> files;                 // without credentials
    std::map<std::string, std::string> attributes;  // the first file's global attributes, as text
    std::vector<FieldPtr> fields;                   // in the file's order, then the derived ones
    std::vector<SkippedVariable> skipped;
    std::optional<Currents> currents;  // also among the fields, as current_east and current_north

    // Throws, listing the variables, if there is none of that name. An empty name stands for the only
    // variable.
    FieldPtr field(std::string_view name) const;

    // The same as results and pictures give it: a carbon flux is positive into the air.
    FieldPtr reported(std::string_view name) const;

    // The variable whose attribute `role`, error_of or domain_of, names that one; null if there is none.
    FieldPtr companion(const FieldInfo& of, const std::string& role) const;
    std::map<FieldPtr, FieldPtr> negated;  // the fluxes that are stored positive down

    std::shared_ptr<const Overview> library;  // if it is one; its only field then has no values
    bool isProvisional = false;               // see Purpose::FirstLook
    std::shared_ptr<const FarSource> far;     // set if it is open on an SSH host, where operations then run
    std::map<const Grid*, std::shared_ptr<const GridCoordinates>> gridRecipes;  // see Purpose::Serving
};

using SourcePtr = std::shared_ptr<const Source>;

// The field itself, unless it is a carbon flux through the surface that is stored positive down.
FieldPtr upward(const FieldPtr& field);

enum class Purpose {
    General,
    // Time bounds that would take many requests are left out. The source is then provisional: good for a
    // picture, but not for numbers.
    FirstLook,
    Serving,  // keeps the coordinates that each grid was made from, so that the other side can make the very
              // same
};

// Reads headers and coordinates only.
SourcePtr openSource(const SourceSpec& spec, const Progress& progress = {},
                     Purpose purpose = Purpose::General);

}  // namespace fluxscope
