// Arrays as NumPy's tofile() and fromfile() have them.
#pragma once

#include <filesystem>
#include <fstream>
#include <vector>

namespace fluxscope::test {

template <class T>
std::vector<T> readRaw(const std::filesystem::path& file) {
    std::vector<T> values(std::filesystem::file_size(file) / sizeof(T));
    std::ifstream(file, std::ios::binary)
        .read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
    return values;
}

template <class T>
void writeRaw(const std::filesystem::path& file, const std::vector<T>& values) {
    std::ofstream(file, std::ios::binary)
        .write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace fluxscope::test
