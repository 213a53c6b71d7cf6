#include "analysis/water/passage.h"

namespace fluxscope {
namespace {

// The two cells of a face, or the one that is in the grid.
Stencil between(const Grid& grid, const Face& face) {
    Stencil stencil;
    for (int side = 0; side < 2; ++side) {
        int i = face.i + (face.axis == 0 ? side : 0);
        const int j = face.j + (face.axis == 1 ? side : 0);
        if (grid.wraps()) i %= grid.nx();
        if (i < 0 || j < 0 || i >= grid.nx() || j >= grid.ny()) continue;
        stencil.cells[side] = static_cast<size_t>(j) * grid.nx() + i;
        stencil.weights[side] = 0.5;
    }
    return stencil;
}

}  // namespace

Passage::Passage(const Ocean& ocean)
    : span_(ocean.span),
      tgPerYear_(carbonGramsPerMole / 1000 / gramsPerTeragram *
                 secondsPerYear(ocean.info().time ? ocean.info().time->calendar : Calendar::Standard)) {}

Passage::Passage(const Ocean& ocean, std::span<const Face> faces) : Passage(ocean) {
    const Grid& grid = ocean.grid();
    std::vector<Stencil> centres;
    std::vector<LonLat> middles;
    std::array<std::vector<Stencil>, 2> native;
    for (const Face& face : faces) {
        centres.push_back(between(grid, face));
        middles.push_back(grid.position(face.middle()));
        const auto [east, north] = face.normalM(grid);
        Segment& segment = segments_.emplace_back(middles.back(), face.distanceM,
                                                  std::array{face.sign * east, face.sign * north});
        for (std::vector<Stencil>& stencils : native) stencils.emplace_back();
        if (!ocean.isStaggered) continue;
        segment.widthsM = {};
        const auto place = ocean.placeOf(face);
        if (!place) continue;
        const Component& component = ocean.components[face.axis];
        double widthM = std::hypot(east, north);
        if (!component.perWidthAtCentres.empty())
            widthM = 1.0 / centres.back().of(component.perWidthAtCentres.data());
        if (!component.widthsM.empty()) widthM = component.widthsM[*place];
        segment.widthsM[face.axis] = face.sign * widthM;
        native[face.axis].back() = {{*place}, {1}};
    }
    std::array sides = {centres, centres};
    if (ocean.isStaggered && ocean.info().terrainLevels == 0 && ocean.components[0].edgesM == ocean.edgesM) {
        for (size_t n = 0; n < centres.size(); ++n) {
            if (centres[n].weights[0] > 0 && centres[n].weights[1] > 0)
                sides[0][n].weights = {1, 0}, sides[1][n].weights = {0, 1};
        }
        farEdges_.emplace(ocean.edgesM, sides[1], Sampler::Needs::Any);
    }
    for (size_t axis = 0; const Component& component : ocean.components) {
        velocities_.emplace_back(component.velocity, ocean.isStaggered ? native[axis] : centres,
                                 Sampler::Needs::All);
        if (axis == 0 || component.edgesM != ocean.components[0].edgesM)
            edges_.emplace_back(component.edgesM, component.edgesM == ocean.edgesM ? sides[0] : native[axis],
                                Sampler::Needs::Any);
        ++axis;
    }
    if (!ocean.carbon) return;
    areAlike(*ocean.carbon->info().grid, grid) ? carbon_.emplace(ocean.carbon, centres, Sampler::Needs::Any)
                                               : carbon_.emplace(ocean.carbon, middles, Sampler::Needs::Any);
}

Passage::Passage(const Ocean& ocean, std::span<const LinePiece> pieces) : Passage(ocean) {
    const std::vector<LonLat> middles = middlesOf(pieces);
    for (const LinePiece& piece : pieces)
        segments_.push_back({piece.middle, piece.distanceM, {piece.northM, -piece.eastM}});
    for (const Component& component : ocean.components) velocities_.emplace_back(component.velocity, middles);
    // On fixed levels, the cell that says which layers are wet also says where the floor is.
    std::vector<Stencil> holders(middles.size());
    for (size_t n = 0; n < middles.size(); ++n) {
        if (const auto cell = ocean.grid().cellAt(middles[n])) holders[n] = {{*cell}, {1}};
    }
    ocean.info().terrainLevels > 0 ? edges_.emplace_back(ocean.edgesM, middles, Sampler::Needs::Any)
                                   : edges_.emplace_back(ocean.edgesM, holders, Sampler::Needs::Any);
    if (ocean.carbon) carbon_.emplace(ocean.carbon, middles, Sampler::Needs::Any);
}

void Passage::forEach(int step, const std::function<void(const Throughflow&)>& visit) const {
    const std::array velocities = {velocities_[0].readLevels(step), velocities_[1].readLevels(step)};
    std::vector<std::vector<std::vector<float>>> edges;
    edges.reserve(edges_.size());
    for (const Sampler& sampler : edges_) edges.push_back(sampler.readLevels(step));
    if (farEdges_) {
        for (size_t level = 0; const std::vector<float>& far : farEdges_->readLevels(step)) {
            std::vector<float>& near = edges[0][level++];
            std::ranges::transform(near, far, near.begin(), [](float a, float b) { return std::fmin(a, b); });
        }
    }
    const auto carbon = carbon_ ? carbon_->readLevels(step) : std::vector<std::vector<float>>();
    for (size_t n = 0; n < segments_.size(); ++n) {
        const std::array<double, 2>& widthsM = segments_[n].widthsM;
        const auto& own = widthsM[1] != 0 ? edges.back() : edges.front();
        for (size_t level = 0; level < velocities[0].size() && widthsM != std::array{0.0, 0.0}; ++level) {
            double perMetre = 0;
            for (const size_t axis : {0, 1})
                perMetre += widthsM[axis] != 0 ? widthsM[axis] * velocities[axis][level][n] : 0;
            const double thickness = span_.thickness(own[level][n], own[level + 1][n]);
            if (std::isnan(perMetre) || thickness == 0) continue;
            const double topM = std::max<double>(own[level][n], span_.topM);
            visit({n, topM, topM + thickness, perMetre * thickness / 1e6,
                   carbon_ ? perMetre * thickness * carbon[level][n] * tgPerYear_ : NAN});
        }
    }
}

double Passage::bytesPerStep() const {
    return velocities_[0].bytesPerStep() + velocities_[1].bytesPerStep() +
           (carbon_ ? carbon_->bytesPerStep() : 0);
}

}  // namespace fluxscope
