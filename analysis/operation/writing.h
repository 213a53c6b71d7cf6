// What the operations that write fields share.
#pragma once

#include "analysis/operation/operation.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

Parameter fieldOutputParameter();

// The variable that --var names, or several with commas between them.
std::vector<FieldPtr> chooseFields(const Source& source, const Arguments& arguments);

Provenance provenanceOf(const Source& source, const Arguments& arguments);

// Writes the fields to --output. It is one part, on all cores, since neither format has room for two writers.
Plan planWriting(std::vector<FieldPtr> fields, const Source& source, const Arguments& arguments,
                 std::vector<std::string> notes = {});

}  // namespace fluxscope
