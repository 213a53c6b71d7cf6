// A dataset as the interpreter sees it: what its variables are for, and how they name each other.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "data/core/error.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

// The attribute of a variable that belongs to another file of the source.
inline constexpr const char* borrowedMark = "fluxscope_borrowed";

enum class Role { None, Longitude, Latitude, Vertical, Time };

// What the variable measures, if it is used as a coordinate.
Role roleOf(const Variable& variable);
// By its units or standard name alone.
Role statedHorizontalRole(const Variable& variable);
// Lower case, with "degrees_east", "degree E" and the like all as "degreee...".
std::string angleUnits(const Variable& variable);

// The name without its group.
inline std::string baseName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// The pairs of an attribute such as "s: s_rho eta: zeta".
std::map<std::string, std::string> termsOf(const std::string& text);

// Readers of coordinates throw this when the metadata cannot be used. A plain Error is a failed read.
struct Unplaceable : Error {
    using Error::Error;
};

Unplaceable ask(const std::string& cause, const std::string& variable, const std::string& attribute,
                const std::vector<std::string>& choices);

// The header has the user's overrides applied.
class CfFile {
public:
    CfFile(const Dataset& dataset, const Header& header);

    const Dataset& dataset;
    const Header& header;

    // What `from` means by a name: a path, a variable of its own group or one above, or else of any other.
    const Variable* find(const std::string& name, const Variable& from) const;
    const Variable* coordinateOf(const Dimension& dimension) const;
    Role role(const Variable& variable) const { return roles_[&variable - header.variables.data()]; }

    // The coordinates of one role that a variable may use: those of its own dimensions, then those it names.
    // Failing both, the one that fits it, since many files leave out the attribute `coordinates`.
    std::vector<const Variable*> candidates(const Variable& variable, Role role) const;

    std::vector<double> values(const Variable& coordinate) const;
    // Empty unless there are `each` bounds to every value of the coordinate.
    std::vector<double> bounds(const Variable& coordinate, size_t each) const;

private:
    std::vector<Role> roles_;
    std::map<std::string, const Variable*> byName_;
    std::multimap<std::string, const Variable*> byBaseName_;
};

void noteUnusedBounds(const Variable& coordinate, std::vector<std::string>& assumptions);

// -1 if the variable lacks it.
int indexOf(const Variable& variable, const Dimension& dimension);
bool allFinite(const std::vector<double>& values);
std::vector<double> scaled(std::vector<double> values, double factor);

}  // namespace fluxscope
