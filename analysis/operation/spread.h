// An operation's work as other processes share it. It has many small pieces, which depend only on the
// invocation and its inputs, so that the result does not depend on how they are dealt into the parts of a
// job.
#pragma once

#include <nlohmann/json.hpp>

#include "analysis/operation/operation.h"
#include "analysis/sums/fine_sums.h"

namespace fluxscope {

// What a piece returned. It may be read from a disk each time, and asked for from any thread.
using PieceAt = std::function<nlohmann::json(int piece)>;

struct Spread {
    int pieceCount = 0;  // none if it cannot be shared
    std::function<nlohmann::json(int piece, const Progress&)> run;
    std::function<Result(const PieceAt&, const Progress&)> merge;
    int piecesPerPart = 16;  // that are worth starting a process for
    // Runs pieces side by side. Null if each uses all cores by itself.
    std::function<void(int count, const std::function<void(int)>&)> together;
    std::function<Result(const Progress&)> whole;  // all of it in this process, with no pieces
    std::string stamp;                             // changes with inputs that the invocation does not name
};

Spread spreadOf(const Plan& plan, const SourcePtr& source);

// Opens its inputs. The second executable has one for the operations that draw.
using Planner = std::function<Spread(const Invocation&, const Progress&)>;
Spread planned(const Invocation& invocation, const Progress& progress);

// Its pieces compute and compress boxes of lazy fields. `finish` is given the same fields, made of those.
Spread spreadFields(const std::vector<FieldPtr>& fields,
                    const std::function<Result(const std::vector<FieldPtr>&, const Progress&)>& finish);

// Runs of the boxes, each about as large as a piece should be.
std::vector<IndexRange> piecesOf(std::span<const Box> boxes);

// What a pass over the series of cells makes: maps of the whole grid, and sums that add up over its rows.
struct CellResults {
    std::vector<std::vector<float>> maps;
    std::vector<FineSums> sums;
};

struct CellPass {
    FieldPtr field;  // whose series are read
    Box bounds;
    size_t mapCount = 0;
    bool isSlowerThanReading = false;  // then a block of the storage is worth decoding more than once
    // Fills these rows of the maps, which begin as missing, and sets the sums.
    std::function<void(const Box& rows, CellResults&, const Progress&)> run;
    std::function<Result(CellResults, const Progress&)> finish;
};

// Its pieces are bands of rows.
Plan planCells(const CellPass& pass, double bytesToRead);

// Of the bytes of plain values.
template <class Sums>
std::vector<Sums> sumsFrom(std::span<const std::byte> bytes) {
    std::vector<Sums> sums(bytes.size() / sizeof(Sums));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(sums)).begin());
    return sums;
}

}  // namespace fluxscope
