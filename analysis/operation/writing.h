// What the operations that write fields share.
#pragma once

#include "analysis/operation/operation.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

Parameter fieldOutputParameter();

// The variable that --var names, or several with commas between them.
std::vector<FieldPtr> chooseFields(const Source& source, const Arguments& arguments);

Provenance provenanceOf(const Source& source, const Arguments& arguments);

// Throws if --output names no format for fields, or a file that is read.
void checkOutput(const Source& source, const Arguments& arguments);

// These write the fields to --output: in one process, on all cores, since neither format has room for two
// writers.
Result written(std::span<const FieldPtr> fields, const Source& source, const Arguments& arguments,
               std::vector<std::string> notes, const Progress& progress);
Plan planWriting(const std::vector<FieldPtr>& fields, const SourcePtr& source, const Arguments& arguments,
                 const std::vector<std::string>& notes = {});

}  // namespace fluxscope
