// Cuts variables into the chunks of a packed store. Memory is bounded by a few maps, whatever their number.
#pragma once

#include "data/core/progress.h"
#include "data/write/pack_folder.h"
#include "data/write/pack_metadata.h"

namespace fluxscope {

void writeDescriptor(const PackFolder& folder, const OutputVariable& output, const PackedArray& array);

// In what follows, steps are the store's. The field holds the last of them; any before are there already.

// How many steps writeMaps() should be given at once.
int stepsAtOnce(const FieldInfo& info);

// Into arrays with one step to a chunk, of rising factors.
void writeMaps(const PackFolder& folder, const OutputVariable& output, std::span<const PackedArray> arrays,
               IndexRange steps, const Progress& progress);

// One level of steps that lie in one chunk of time. The chunk's earlier steps are taken from `store`.
void writeSeries(const PackFolder& folder, const OutputVariable& output, const PackedArray& array,
                 IndexRange steps, int level, const Dataset* store, const Progress& progress);

// The store's step that is the field's step 0.
int firstStepOf(const OutputVariable& output);

}  // namespace fluxscope
