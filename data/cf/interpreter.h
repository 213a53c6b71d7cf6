// The one CF interpreter: it gives the variables of a dataset their meaning, whatever the format.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "data/cf/grid_shelf.h"
#include "data/cf/stored_field.h"
#include "data/source/source.h"

namespace fluxscope {

struct Interpretation {
    std::vector<StoredField> fields;
    std::vector<SkippedVariable> skipped;
};

// Serves the files of one source, so that equal coordinates give one Grid.
class Interpreter {
public:
    // Throws if a key is not VARIABLE.ATTRIBUTE. The variable * stands for all.
    explicit Interpreter(const std::map<std::string, std::string>& overrides);

    Interpretation interpret(const std::shared_ptr<const Dataset>& dataset);

    // A misspelt override would otherwise be ignored in silence.
    void throwIfOverridesUnused() const;

    GridShelf::Recipes gridRecipes() && { return std::move(shelf_).recipes(); }

private:
    struct Override {
        std::string variable;
        std::string attribute;
        std::string value;
        bool used = false;
    };

    Header withOverrides(Header header);

    std::vector<Override> overrides_;
    GridShelf shelf_;
};

}  // namespace fluxscope
