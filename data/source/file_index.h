// What must be known of a file to place it in a series: its header and its coordinates.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "data/source/formats.h"

namespace fluxscope {

using Samples = std::shared_ptr<const std::string>;

struct FileIndex {
    Format format = Format::Unknown;
    std::string stamp;  // see stampOf()
    Header header;
    std::map<int, Samples> coordinates;  // whole, by Variable::id
};

// Changes whenever the file does, or a sidecar that its reader heeds. Empty if there is no such file.
std::string stampOf(const std::string& path, Format format);

// Holds the coordinates of many files, each distinct one once, up to a budget. Safe on many threads.
class SamplePool {
public:
    // Null if there is no room.
    Samples share(std::string bytes);
    bool isFull() const;

private:
    mutable std::mutex mutex_;
    std::unordered_map<std::string_view, Samples> samples_;
    size_t bytes_ = 0;
};

// Opens the file, and throws as its reader does.
FileIndex indexFile(const std::string& path, Format format, SamplePool& pool);

// The open dataset under that header, with those of its coordinates in memory that take at most
// `mostBytesEach`.
std::shared_ptr<const Dataset> withCoordinatesAtHand(const std::shared_ptr<const Dataset>& dataset,
                                                     Header header, size_t mostBytesEach);

// Answers from the index, and opens the file only when more is asked.
std::shared_ptr<const Dataset> indexedDataset(const std::string& path,
                                              std::shared_ptr<const FileIndex> index);

}  // namespace fluxscope
