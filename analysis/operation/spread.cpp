#include "analysis/operation/spread.h"

#include <oneapi/tbb/task_arena.h>

#include <deque>
#include <mutex>

#include "analysis/operation/selection.h"
#include "data/device/parallel.h"
#include "data/ssh/wire.h"
#include "data/write/cf_layout.h"
#include "data/write/chunked_field.h"

namespace fluxscope {
namespace {

using nlohmann::json;

std::string keyOf(size_t field, int step, int level, int firstRow) {
    return json{field, step, level, firstRow}.dump();
}

// Which piece holds which chunk. Fields with the same boxes share pieces, since they are often computed
// together.
struct Layout {
    struct Group {
        std::vector<Box> boxes;
        std::vector<size_t> fields;
    };
    struct Piece {
        size_t group;
        IndexRange boxes;
    };

    explicit Layout(const std::vector<FieldPtr>& fields) {
        for (size_t n = 0; n < fields.size(); ++n) {
            std::vector<Box> boxes = readingBoxes(fields[n]->info());
            const size_t group = std::ranges::find(groups, boxes, &Group::boxes) - groups.begin();
            if (group == groups.size()) {
                for (const IndexRange run : piecesOf(boxes)) {
                    for (const Box& box : std::span(boxes).subspan(run.first, run.count))
                        pieceOf[{group, box.level.first, box.j.first, box.step.end() - 1}] =
                            std::ssize(pieces);
                    pieces.push_back({group, run});
                }
                groups.push_back({std::move(boxes)});
            }
            groups[group].fields.push_back(n);
            groupOf.push_back(group);
        }
    }

    std::vector<Group> groups;
    std::vector<size_t> groupOf;
    std::vector<Piece> pieces;
    std::map<std::tuple<size_t, int, int, int>, int> pieceOf;  // by group, level, first row and last step
};

// Each thread of a writer goes through its boxes in order, so it needs one piece at a time.
class RecentPieces {
public:
    explicit RecentPieces(PieceAt at) : at_(std::move(at)) {}

    std::shared_ptr<const json> get(int piece) {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find(held_, piece, &Held::first);
        const Held held =
            found != held_.end() ? *found : Held(piece, std::make_shared<const json>(at_(piece)));
        std::erase(held_, held);
        if (std::ssize(held_) > tbb::this_task_arena::max_concurrency()) held_.pop_front();
        return held_.emplace_back(held).second;
    }

private:
    using Held = std::pair<int, std::shared_ptr<const json>>;
    PieceAt at_;
    std::mutex mutex_;
    std::deque<Held> held_;
};

class PiecedField final : public ChunkedField {
public:
    PiecedField(const FieldInfo& info, size_t index, std::shared_ptr<const Layout> layout,
                std::shared_ptr<RecentPieces> pieces)
        : ChunkedField(info), index_(index), layout_(std::move(layout)), pieces_(std::move(pieces)) {}

    Bytes chunk(int step, int level, int firstRow) const override {
        const auto piece = pieces_->get(
            layout_->pieceOf.lower_bound({layout_->groupOf[index_], level, firstRow, step})->second);
        const std::span<const std::byte> bytes = bytesIn(piece->at(keyOf(index_, step, level, firstRow)));
        return {bytes.begin(), bytes.end()};
    }

private:
    size_t index_;
    std::shared_ptr<const Layout> layout_;
    std::shared_ptr<RecentPieces> pieces_;
};

std::vector<IndexRange> bandsFor(const CellPass& pass) {
    const FieldInfo& info = pass.field->info();
    const int block = pass.isSlowerThanReading ? 1 : std::min(info.block.rows, info.grid->ny());
    const int count = partsFor(bytesToRead(info, {{0, info.stepCount()}, {}, pass.bounds.j, pass.bounds.i}) *
                               (pass.isSlowerThanReading ? 16 : 1));
    return alignedRuns(pass.bounds.j, blocksOf(blocksOf(pass.bounds.j.count, count), block) * block);
}

}  // namespace

std::vector<IndexRange> piecesOf(std::span<const Box> boxes) {
    constexpr size_t mostValues = size_t{8} << 20;
    const int count = static_cast<int>(boxes.size());
    return alignedRuns({0, count},
                       std::clamp<int>(mostValues / boxes[0].size(), 1, blocksOf(count, usualParts)));
}

Spread spreadFields(const std::vector<FieldPtr>& fields,
                    const std::function<Result(const std::vector<FieldPtr>&, const Progress&)>& finish) {
    const auto layout = std::make_shared<const Layout>(fields);
    const auto run = [fields, layout](int piece, const Progress& progress) {
        const auto [group, boxes] = layout->pieces[piece];
        json chunks;
        std::mutex mutex;
        parallelEach(boxes.count, [&](int k) {
            progress.throwIfCancelled();
            const Box& box = layout->groups[group].boxes[boxes.first + k];
            std::vector<float> values(box.size());
            for (const size_t field : layout->groups[group].fields) {
                fields[field]->read(box, values);
                for (size_t step = 0, size = box.size() / box.step.count; step < box.step.count; ++step) {
                    json chunk = binaryOf(
                        chunkOf(fields[field]->info(), std::span(values).subspan(step * size, size)));
                    const std::scoped_lock lock(mutex);
                    chunks[keyOf(field, box.step.first + step, box.level.first, box.j.first)] =
                        std::move(chunk);
                }
            }
        });
        return chunks;
    };
    const auto merge = [=](const PieceAt& at, const Progress& progress) {
        const auto pieces = std::make_shared<RecentPieces>(at);
        std::vector<FieldPtr> made(fields.size());
        for (size_t n = 0; n < fields.size(); ++n)
            made[n] = std::make_shared<PiecedField>(fields[n]->info(), n, layout, pieces);
        return finish(made, progress);
    };
    const double cellsRead =
        fields[0]->info().block.cellsRead * layout->groups[0].boxes[0].size() * layout->pieces[0].boxes.count;
    return {static_cast<int>(layout->pieces.size()), run, merge,
            static_cast<int>(std::clamp(0x1p30 / cellsRead, 1.0, 32.0))};
}

Plan planCells(const CellPass& pass, double bytesToRead) {
    const Grid& grid = *pass.field->info().grid;
    const auto blank = [count = pass.mapCount, cells = grid.cellCount()] {
        return CellResults{std::vector(count, std::vector<float>(cells, NAN))};
    };
    const auto whole = [=](const Progress& progress) {
        CellResults results = blank();
        pass.run(pass.bounds, results, progress);
        return pass.finish(std::move(results), {progress.stop});
    };
    const std::vector<IndexRange> bands = bandsFor(pass);
    const auto rowsOf = [bands, nx = size_t(grid.nx())](std::vector<float>& map, int piece) {
        return std::as_writable_bytes(
            std::span(map).subspan(bands[piece].first * nx, bands[piece].count * nx));
    };
    const auto run = [=](int piece, const Progress& progress) {
        CellResults results = blank();
        pass.run({{}, {}, bands[piece], pass.bounds.i}, results, progress);
        json message = {{"sums", binaryOf(std::as_bytes(std::span(results.sums)))}};
        for (std::vector<float>& map : results.maps)
            message["maps"].push_back(packSamples(rowsOf(map, piece), sizeof(float)));
        return message;
    };
    const auto merge = [=](const PieceAt& at, const Progress& progress) {
        CellResults results = blank();
        for (int piece = 0; piece < std::ssize(bands); ++piece) {
            const json message = at(piece);
            for (size_t n = 0; n < pass.mapCount; ++n)
                unpackSamples(bytesIn(message["maps"][n]), sizeof(float), rowsOf(results.maps[n], piece));
            const auto sums = sumsFrom<FineSums>(bytesIn(message["sums"]));
            results.sums.resize(sums.size());
            for (size_t n = 0; n < sums.size(); ++n) results.sums[n].add(sums[n]);
        }
        return pass.finish(std::move(results), progress);
    };
    return {.bytesToRead = bytesToRead, .whole = whole, .spread = [=] {
                return Spread{static_cast<int>(bands.size()), run, merge, 8};
            }};
}

}  // namespace fluxscope
