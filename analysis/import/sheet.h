// A file of observations as DuckDB can read it: where its headings are, and where its rows begin. What is not
// text with separators is first written as such.
#pragma once

#include <memory>

#include "analysis/import/vocabulary.h"
#include "data/core/atomic_file.h"

namespace fluxscope {

struct Sheet {
    std::string file;
    char separator = ',';
    size_t linesBeforeRows = 0;
    size_t width = 0;  // the most cells in a row, also empty ones

    std::vector<std::string> titles;
    std::vector<std::string> headings;
    std::vector<std::string> units;                // of a row of them; as many as headings
    std::vector<std::vector<std::string>> sample;  // its first rows, as wide as the headings

    std::string network;                    // where the format tells it
    std::vector<std::string> textHeadings;  // whatever their cells look like
    std::vector<double> goodFlags;
    std::vector<std::string> notes;
    std::shared_ptr<TemporaryFolder> folder;
};

// `named` are headings that the user has given a meaning, as plainName()s.
Sheet readSheet(const std::string& path, const Vocabulary& vocabulary, const std::vector<std::string>& named);

// By its name.
bool isSheet(const std::string& path);

}  // namespace fluxscope
