// FILE:NAME, which names a variable or a feature of another file.
#pragma once

#include "data/source/source.h"

namespace fluxscope {

struct Reference {
    explicit Reference(const std::string& text);

    std::string path;  // a file, a folder, a glob or an address
    std::string name;  // may be empty

    // Whether the text can be taken for one, rather than for the name of a variable.
    bool namesFile() const;

    // The overrides that are written FILE:VARIABLE.ATTRIBUTE for this path apply.
    SourcePtr open(const std::map<std::string, std::string>& overrides) const;
};

// A variable of the source, or FILE[:VARIABLE]. That one is named so, which lets any message say what to
// --set. `choose` may name the variable of a file where the text does not.
FieldPtr fieldNamedBy(const Source& source, const std::string& text,
                      const std::function<std::string(const Source&)>& choose = {});

}  // namespace fluxscope
