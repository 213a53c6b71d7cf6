#include "data/cf/terrain_formula.h"

#include <algorithm>
#include <cmath>

#include "data/cf/packing.h"
#include "data/core/text.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

using Kind = TerrainFormula::Kind;

// ROMS's Vstretching 1, 2, 3 and 4; 5 differs from 4 only in s itself.
double stretched(int kind, double s, double thetaS, double thetaB) {
    if (kind == 1) {
        if (thetaS == 0) return s;
        return (1 - thetaB) * std::sinh(thetaS * s) / std::sinh(thetaS) +
               thetaB * (std::tanh(thetaS * (s + 0.5)) / (2 * std::tanh(thetaS / 2)) - 0.5);
    }
    if (kind == 3) {
        const auto curve = [](double y) { return std::log(std::cosh(3 * y)) / std::log(std::cosh(3.0)); };
        return std::lerp(-curve(std::pow(-s, thetaS)), curve(std::pow(s + 1, thetaB)) - 1,
                         (1 - std::tanh(3 * (s + 0.5))) / 2);
    }
    if (kind == 2 && thetaS == 0) return s;
    const double surface = thetaS == 0 ? -s * s : (1 - std::cosh(thetaS * s)) / (std::cosh(thetaS) - 1);
    if (thetaB == 0) return surface;
    if (kind == 2) return std::lerp(std::sinh(thetaB * (s + 1)) / std::sinh(thetaB) - 1, surface, 1 - s * s);
    return (std::exp(thetaB * surface) - 1) / (1 - std::exp(-thetaB));
}

class Terms {
public:
    Terms(const CfFile& file, const Variable& vertical)
        : file_(file), vertical_(vertical), terms_(termsOf(vertical.text("formula_terms"))) {}

    // The variable that the formula names for a term, or else the one that ROMS would have.
    std::string name(const std::string& term, const std::string& usual) const {
        const std::string named = terms_.contains(term) ? terms_.at(term) : usual;
        const Variable* variable = file_.find(named, vertical_);
        return variable ? variable->name : named;
    }

    // From a variable, or a global attribute as in CROCO; empty if there are not that many.
    std::vector<double> numbers(const std::string& term, const std::string& usual, size_t count) const {
        std::vector<double> values;
        if (const Variable* variable = file_.find(name(term, usual), vertical_);
            variable && variable->type != SampleType::Other) {
            values = file_.values(*variable);
        } else if (const auto found = file_.header.attributes.find(name(term, usual));
                   found != file_.header.attributes.end()) {
            values = found->second.numbers;
        }
        if (const Attribute* own = vertical_.attribute(usual)) values = own->numbers;
        return values.size() == count && allFinite(values) ? values : std::vector<double>();
    }

    double number(const std::string& term, const std::string& usual) const {
        const std::vector<double> values = numbers(term, usual, 1);
        if (!values.empty()) return values[0];
        throw Unplaceable(
            "its levels, " + vertical_.name + ", follow the terrain, and their " + usual + " is not given",
            "open the grid file with it, or give --set " + vertical_.name + "." + usual + "=NUMBER",
            {{vertical_.name, usual}});
    }

private:
    const CfFile& file_;
    const Variable& vertical_;
    std::map<std::string, std::string> terms_;
};

// Whether the first level is below the last, in most columns that have both.
bool startsAtTheBottom(const CfFile& file, const Variable& vertical, const Dimension& levels,
                       double depthPerUnit) {
    Slab slab;
    for (const Dimension& dimension : vertical.dimensions) {
        const Variable* coordinate = file.coordinateOf(dimension);
        slab.start.push_back(0);
        slab.count.push_back(dimension == levels || (coordinate && file.role(*coordinate) == Role::Time)
                                 ? 1
                                 : dimension.length);
    }
    std::vector<float> first(product(slab.count));
    std::vector<float> last(first.size());
    Packing(vertical).read(file.dataset, vertical, slab, first);
    slab.start[indexOf(vertical, levels)] = levels.length - 1;
    Packing(vertical).read(file.dataset, vertical, slab, last);
    ptrdiff_t votes = 0;
    for (size_t n = 0; n < first.size(); ++n)
        votes += ((first[n] - last[n]) * depthPerUnit > 0 ? 1 : 0) -
                 ((first[n] - last[n]) * depthPerUnit < 0 ? 1 : 0);
    return votes > 0;
}

TerrainFormula givenLevels(const CfFile& file, const Variable& vertical, const Dimension& levels) {
    const auto metres = conversionFactor(vertical.text("units"), "m");
    if (!metres)
        throw ask("its levels, " + vertical.name + ", are not in a unit of length", vertical.name, "units",
                  {"m", "cm"});
    const std::string positive = lowerCase(vertical.text("positive"));
    if (positive.empty() && vertical.text("standard_name") != "depth") {
        throw ask("its levels, " + vertical.name + ", do not say which way is positive", vertical.name,
                  "positive", {"down", "up"});
    }
    const double depthPerUnit = positive == "up" ? -*metres : *metres;
    return {.kind = Kind::Given,
            .bottomFirst = startsAtTheBottom(file, vertical, levels, depthPerUnit),
            .levels = vertical.name,
            .depthPerUnit = depthPerUnit};
}

void readStretching(const Terms& terms, const Variable& vertical, TerrainFormula& formula) {
    const std::string standardName = vertical.text("standard_name");
    const bool isOriginal = standardName == "ocean_s_coordinate";
    const double transform = contains(standardName, "_g2")                 ? 2
                             : contains(standardName, "_g1") || isOriginal ? 1
                                                                           : terms.number("", "Vtransform");
    formula.kind = isOriginal ? Kind::Original : transform == 2 ? Kind::Transform2 : Kind::Transform1;
    formula.criticalDepthM = terms.number("depth_c", "hc");
    const size_t count = formula.s.size();
    formula.stretching = baseName(vertical.name) == "s_w" ? terms.numbers("C", "Cs_w", count)
                                                          : terms.numbers("C", "Cs_r", count);
    if (formula.stretching.empty()) formula.stretching = terms.numbers("", "Cs_rho", count);
    formula.edgeS = terms.numbers("", "s_w", count + 1);
    formula.edgeStretching = terms.numbers("", "Cs_w", count + 1);
    const bool isEven =
        std::abs(std::abs(formula.s.back() - formula.s.front()) * count - (count - 1.0)) < 1e-3;
    for (size_t k = formula.edgeS.size(); k <= count && isEven; ++k)
        formula.edgeS.push_back(1.0 * k / count - 1);
    const auto has = [&](const std::string& term, const std::string& usual) {
        return !terms.numbers(term, usual, 1).empty();
    };
    const bool hasFormula =
        (isOriginal || has("", "Vstretching")) && has("a", "theta_s") && has("b", "theta_b");
    if (!formula.stretching.empty() && !hasFormula) return;
    const int kind = isOriginal ? 1 : static_cast<int>(terms.number("", "Vstretching"));
    const double thetaS = terms.number("a", "theta_s");
    const double thetaB = terms.number("b", "theta_b");
    const auto complete = [&](const std::vector<double>& s, std::vector<double>& stretching) {
        for (size_t k = stretching.size(); k < s.size(); ++k)
            stretching.push_back(stretched(kind, s[k], thetaS, thetaB));
    };
    complete(formula.s, formula.stretching);
    complete(formula.edgeS, formula.edgeStretching);
}

}  // namespace

double TerrainFormula::depthM(double sigma, double stretched, double surfaceM, double floorM) const {
    const double hc = criticalDepthM;
    if (kind == Kind::Sigma) return -(surfaceM + sigma * (floorM + surfaceM));
    if (kind == Kind::Transform2)
        return -(surfaceM + (surfaceM + floorM) * (hc * sigma + floorM * stretched) / (hc + floorM));
    const double still = hc * sigma + (floorM - hc) * stretched;
    return -(still + surfaceM * (1 + (kind == Kind::Original ? sigma : still / floorM)));
}

bool followsTerrain(const Variable& vertical) {
    const std::string standardName = vertical.text("standard_name");
    return vertical.dimensions.size() > 1 || vertical.attribute("formula_terms") ||
           contains(standardName, "_coordinate") ||
           isOneOf(baseName(vertical.name), {"s_rho", "s_w", "siglay", "siglev"});
}

TerrainFormula readTerrainFormula(const CfFile& file, const Variable& vertical, const Dimension& levels) {
    const std::string standardName = vertical.text("standard_name");
    const std::string name = baseName(vertical.name);
    const bool isSigma = standardName == "ocean_sigma_coordinate" ||
                         standardName.starts_with("ocean_sigma/") || name.starts_with("sigl");
    const bool isS = standardName.starts_with("ocean_s_coordinate") || isOneOf(name, {"s_rho", "s_w"});
    if (!isSigma && !isS) {
        if (vertical.dimensions.size() > 1) return givenLevels(file, vertical, levels);
        throw Unplaceable(
            "its levels, " + vertical.name + ", follow a formula (" + standardName + ") that is not read",
            "interpolate it to fixed levels first");
    }
    const Terms terms(file, vertical);
    TerrainFormula formula = {.surface = terms.name("eta", "zeta"), .floor = terms.name("depth", "h")};
    if (vertical.dimensions.size() > 1) {
        formula.levels = vertical.name;
        formula.bottomFirst = startsAtTheBottom(file, vertical, levels, -1);
        return formula;
    }
    formula.s = file.values(vertical);
    // POM and its kin count sigma from 0 at the surface to 1 at the floor.
    if (isSigma && lowerCase(vertical.text("positive")) == "down") formula.s = scaled(formula.s, -1);
    if (!std::ranges::all_of(formula.s, [](double s) { return s >= -1.001 && s <= 0.001; })) {
        throw Unplaceable("its levels, " + vertical.name + ", do not lie between -1 and 0");
    }
    if (!isSigma) readStretching(terms, vertical, formula);
    formula.stretching.resize(formula.s.size());
    if (formula.edgeS.size() != formula.edgeStretching.size()) formula.edgeS = formula.edgeStretching = {};
    // Both rise from the floor to the surface.
    std::ranges::sort(formula.edgeS, std::greater());
    std::ranges::sort(formula.edgeStretching, std::greater());
    formula.bottomFirst = formula.s.front() < formula.s.back();
    if (formula.bottomFirst) {
        std::ranges::reverse(formula.s);
        std::ranges::reverse(formula.stretching);
    }
    return formula;
}

}  // namespace fluxscope
