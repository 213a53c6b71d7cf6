// The water and the carbon that cross a line or an isobath. docs/water.md gives the method.
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/step_means.h"
#include "analysis/water/tally.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

// The longest, with the shallow side as the inside.
std::vector<Face> isobathOf(const Ocean& ocean, const Arguments& arguments) {
    if (ocean.grid().kind() == Grid::Kind::Triangular)
        throw Error("an isobath is not followed on a mesh of triangles", "draw a --line along it");
    const double depthM = arguments.number("isobath");
    const std::vector<double> shares =
        arguments.region().value_or(everywhere()).coveredFractions(ocean.grid());
    std::vector<Side> cells;
    for (const float floorM : ocean.floorDepthsM())
        cells.push_back(shares[cells.size()] < 0.5 ? Side::Neither
                        : floorM < depthM          ? Side::Inside
                                                   : Side::Outside);
    const std::vector<std::vector<Face>> chains = facesAround(ocean.grid(), cells, Side::Neither);
    if (chains.empty())
        throw Error("the floor does not cross a depth of " + numberText(depthM) + " m there",
                    "choose another depth or region; if land has zeros, open the model's mask with it");
    return std::ranges::max(chains, {}, &std::vector<Face>::size);
}

class Transport {
public:
    Transport(const Source& source, const Arguments& arguments)
        : ocean_(source, arguments), by_(arguments.text("by")), notes_(ocean_.notes) {
        if (arguments.has("line") == arguments.has("isobath"))
            throw Error("one of --line and --isobath is needed", "give just one");
        if (arguments.has("line") && arguments.has("region"))
            throw Error("--region only limits an isobath", "leave it out");
        const Grid& grid = ocean_.grid();
        if (arguments.has("line")) {
            const std::vector<LinePiece> pieces =
                piecesOf(arguments.line("line"), typicalCellSideM(grid) / 4, 100'000);
            const size_t outside = std::ranges::count_if(
                pieces, [&](const LinePiece& piece) { return !grid.cellAt(piece.middle); });
            if (outside > 0)
                notes_.push_back(numberText(100.0 * outside / pieces.size(), 2) +
                                 "% of the line lies outside the grid, and is left out.");
            if (!ocean_.isStaggered) passage_.emplace(ocean_, pieces);
        }
        if (!passage_) {
            const std::vector<Face> faces = arguments.has("line") ? facesAlong(grid, arguments.line("line"))
                                                                  : isobathOf(ocean_, arguments);
            passage_.emplace(ocean_, faces);
            outlines_ = outlinesOf(grid, faces);
        }
        const std::string length =
            numberText(std::round(passage_->segments().empty() ? 0
                                                               : (passage_->segments().back().distanceM +
                                                                  passage_->segments().front().distanceM) /
                                                                     1000)) +
            " km";
        notes_.push_back(arguments.has("line")
                             ? "The line is " + length + " long. Positive is to its right."
                             : "This is the longest such isobath, of " + length +
                                   " along the faces of cells. Positive is toward the shallow side.");
        notes_.emplace_back(
            ocean_.isStaggered ? "It follows the faces of the model's cells, with their own velocities."
            : arguments.has("line")
                ? "The currents are interpolated to it."
                : "It follows the faces between cells, each with the mean of their currents.");
        groups_ = groupsBy(by_, ocean_.info());
        depthEdges_ = ocean_.info().depth->edgesM;
    }

    const NamedGroups& groups() const { return groups_; }
    double bytes() const { return passage_->bytesPerStep() * ocean_.info().stepCount(); }

    size_t binCount() const {
        return by_ == "depth" ? depthEdges_.size() - 1 : by_ == "distance" ? passage_->segments().size() : 1;
    }

    Numbers ofStep(int step) const {
        Tally tally(binCount());
        passage_->forEach(step, [&](const Throughflow& flow) {
            if (by_ != "depth") return tally.add(flow, by_ == "distance" ? flow.segment : 0);
            // The first and the last bin also take what lies beyond them.
            for (size_t bin = 0; bin + 1 < depthEdges_.size(); ++bin) {
                const double top =
                    bin == 0 ? flow.topM : std::max<double>(flow.topM, static_cast<float>(depthEdges_[bin]));
                const double bottom =
                    bin + 2 == depthEdges_.size()
                        ? flow.bottomM
                        : std::min<double>(flow.bottomM, static_cast<float>(depthEdges_[bin + 1]));
                if (bottom > top) tally.add(flow, bin, (bottom - top) / (flow.bottomM - flow.topM));
            }
        });
        return std::move(tally).numbers();
    }

    Result finish(const std::vector<Numbers>& means) const {
        Result result = {.notes = notes_, .outlines = outlines_};
        const bool hasCarbon = ocean_.carbon != nullptr;
        const std::vector<std::string> where =
            by_ == "depth"      ? std::vector<std::string>{"depth", "top", "bottom"}
            : by_ == "distance" ? std::vector<std::string>{"distance_km", "lon", "lat"}
                                : std::vector<std::string>();
        std::vector<std::string>& columns = result.table.columns;
        columns = {"time", "volume_Sv", "carbon_TgC_per_yr"};
        columns.insert(columns.begin() + 1, where.begin(), where.end());
        if (by_ == "distance") columns.insert(columns.end(), {"cumulative_Sv", "cumulative_TgC_per_yr"});
        MeanTally::check(means, groups_, ocean_, result.notes);
        for (size_t group = 0; const Numbers& numbers : means) {
            const MeanTally mean(numbers);
            double volume = 0, carbon = hasCarbon ? 0 : NAN;
            for (size_t bin = 0; bin < binCount(); ++bin) {
                const bool isWet = mean.isWet(bin);
                if (by_ == "depth" && !isWet) continue;
                std::vector<Cell>& row = result.table.rows.emplace_back(1, groups_.names[group]);
                if (by_ == "depth")
                    row.insert(row.end(),
                               {ocean_.info().depth->depthsM[bin], depthEdges_[bin], depthEdges_[bin + 1]});
                if (by_ == "distance") {
                    const Passage::Segment& segment = passage_->segments()[bin];
                    row.insert(row.end(), {segment.distanceM / 1000, segment.middle.lon, segment.middle.lat});
                }
                row.insert(row.end(), {isWet ? mean.volumeSv(bin) : NAN,
                                       isWet && hasCarbon ? mean.carbonTgPerYear(bin) : NAN});
                if (by_ == "distance")
                    row.insert(row.end(),
                               {volume += mean.volumeSv(bin), carbon += mean.carbonTgPerYear(bin)});
            }
            ++group;
        }

        result.plot = {by_ == "mean-season" || by_ == "all" ? Plot::Kind::Bars : Plot::Kind::Lines,
                       where.empty() ? "time" : where[0],
                       {columns.end()[hasCarbon ? -1 : -2]},
                       "",
                       "",
                       by_ == "distance" ? "Cumulative"
                       : by_ == "depth"  ? "In each layer"
                                         : "Transport",
                       hasCarbon ? "Tg C yr-1" : "Sv"};
        return result;
    }

private:
    Ocean ocean_;
    std::string by_;
    std::vector<std::string> notes_;
    std::optional<Passage> passage_;
    std::vector<Path> outlines_;
    NamedGroups groups_;
    std::vector<double> depthEdges_;
};

Plan planTransport(const SourcePtr& source, const Arguments& arguments) {
    const auto transport = std::make_shared<const Transport>(*source, arguments);
    return planStepMeans(transport->groups().groups, std::bind_front(&Transport::ofStep, transport),
                         std::bind_front(&Transport::finish, transport), transport->bytes());
}

const Registration registration({
    .name = "transport",
    .summary = "The water and the carbon that cross a line or an isobath, in Sv and Tg C per year",
    .parameters = withCarbonParameters(
        {lineParameter(false),
         numberParameter("isobath", "Or the depth of a contour of the floor", "m", "", 0),
         withHelp(regionParameter(), "Where to follow that contour. Default: the whole grid"),
         choiceParameter(
             "by",
             "A row for each of these; mean-season is over all years, and depth and distance over all steps",
             {"step", "month", "season", "year", "mean-season", "all", "depth", "distance"})}),
    .plan = planTransport,
});

}  // namespace
}  // namespace fluxscope
