// The inputs of an operation, each a variable, FILE:VARIABLE, a table or a number, brought onto one grid and
// its steps.
#pragma once

#include "analysis/inputs/quantity.h"
#include "analysis/operation/operation.h"
#include "data/align/aligner.h"
#include "data/field/derived.h"

namespace fluxscope {

Parameter inputParameter(std::string name, std::string help, const Quantity& quantity);

// --extend, which Inputs looks for.
Parameter extendParameter();

class Inputs {
public:
    Inputs(const Source& source, const Arguments& arguments, FieldInfo like);

    // On the grid, and the steps within --time, of the first of those inputs that is a map.
    Inputs(const Source& source, const Arguments& arguments, std::initializer_list<std::string> leading);

    const FieldInfo& like() const { return aligner_.like(); }

    // The top level, on the input's own grid and steps and with its own units. A number is given on ours.
    FieldPtr stored(const std::string& name, const Quantity& quantity);
    // The same, in the quantity's units.
    FieldPtr native(const std::string& name, const Quantity& quantity) {
        return inUnitsOf(quantity, stored(name, quantity));
    }

    // On our grid and steps. What that takes goes into the notes, under the option's name.
    FieldPtr aligned(const std::string& name, const FieldPtr& field);

    FieldPtr get(const std::string& name, const Quantity& quantity) {
        return aligned(name, native(name, quantity));
    }
    FieldPtr getOr(const std::string& name, const Quantity& quantity, float absent);

    // A share of each cell. If `missingIsZero`, that holds on the input's own cells and steps, before any
    // mean.
    FieldPtr fraction(const std::string& name, bool missingIsZero);

    // Dissolved carbon in mmol m⁻³, for which an amount per mass is multiplied by a usual density.
    FieldPtr perVolume(const std::string& name);

    // Alkalinity or carbon in µmol/kg, for which an amount per volume is divided by the density.
    FieldPtr perMass(const std::string& name, const FieldPtr& temperature, const FieldPtr& salinity);

    const std::vector<std::string>& notes() const { return notes_; }

    // The description of a result, which says how it was made.
    FieldInfo describe(std::string name, std::string longName, std::string units,
                       std::string standardName = "") const;

private:
    FieldInfo lead(std::initializer_list<std::string> leading);

    const Source& source_;
    const Arguments& arguments_;
    std::map<std::string, FieldPtr> opened_;
    std::vector<std::string> notes_;
    bool isRemote_ = false;
    Aligner aligner_;
};

// Fields whose cells are computed from the same cells of others. `compute` gets an array of `count` values
// for each.
using CellFormula = std::function<void(const float* const* inputs, float* const* outputs, size_t count)>;
std::vector<FieldPtr> computedFields(std::vector<FieldPtr> inputs, const std::vector<FieldInfo>& outputs,
                                     CellFormula compute);

// A formula for two fields, which leaves each missing where the other is.
void keepWhereBoth(const float* const* inputs, float* const* outputs, size_t count);

}  // namespace fluxscope
