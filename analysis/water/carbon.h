// Carbon in the water: its concentration, and its sum over the depth.
#pragma once

#include "analysis/operation/operation.h"

namespace fluxscope {

// Adds --var as a concentration before them, and after them --top, --bottom, --density and --time.
std::vector<Parameter> withCarbonParameters(std::vector<Parameter> parameters);

// In mmol m⁻³, on its own cells and levels. A number is given on those of `like`. Null if --var is left out
// and the source has no concentration of carbon.
FieldPtr carbonConcentration(const Source& source, const Arguments& arguments, const FieldPtr& like);

// The tops and bottoms of a field's cells: by the source's cell_thickness or sea floor on that grid, if it
// has one. Their last assumption says which.
FieldPtr edgesOf(const Source& source, const FieldPtr& field);

// A concentration on the stored levels and the steps of `like`, and on its own grid.
FieldPtr onLayersOf(const FieldPtr& concentration, const FieldPtr& like);

// --top and --bottom.
struct DepthSpan {
    explicit DepthSpan(const Arguments& arguments);

    double topM = -INFINITY;
    double bottomM = INFINITY;

    // Says where edgesOf() took them from, and whether they leave out the top of the span in most columns.
    void addNotes(const Field& edgesM, std::vector<std::string>& notes) const;

    // Of a layer, within the span.
    double thickness(double top, double bottom) const {
        return bottom > top ? std::max(std::min(bottom, bottomM) - std::max(top, topM), 0.0) : 0;
    }
};

// The sums over each column of thickness times `scale` times the first factor: alone, or else times each of
// the others. The last result is the thickness itself. A layer counts if all factors have a value. A column
// is missing if over 5% of what the others carry lacks the first.
std::vector<FieldPtr> columnSums(const FieldPtr& edgesM, DepthSpan span, std::vector<FieldPtr> factors,
                                 const std::vector<FieldInfo>& infos, double scale);

}  // namespace fluxscope
