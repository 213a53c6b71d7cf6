#include "data/source/index_cache.h"

#include <libdeflate.h>

#include <algorithm>

#include <utility>

#include "data/chunks/byte_source.h"
#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/core/user_folders.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t mostBytesEach = size_t{128} << 20;

// Empty if the user has no home.
fs::path cacheFolder() { return userCacheFolder().empty() ? fs::path() : userCacheFolder() / "index"; }

// The program's own stamp is the version: any change to a reader can change what an index should hold.
std::string keyOf(const fs::path& folder) {
    static const std::string program = stampOf("/proc/self/exe", Format::Hdf5);
    return "fluxscope index 1\n" + program + folder.string();
}

fs::path fileOf(const std::string& key) {
    return cacheFolder() / (std::to_string(std::hash<std::string>()(key)) + ".index");
}

// One description of the layout serves Writer and Reader alike.
template <class Archive, class Value>
void visit(Archive& archive, Value& value) {
    using Type = std::remove_const_t<Value>;
    if constexpr (std::is_same_v<Type, Attribute>) {
        archive(value.text, value.numbers, value.type);
    } else if constexpr (std::is_same_v<Type, Dimension>) {
        archive(value.name, value.length);
    } else if constexpr (std::is_same_v<Type, Variable>) {
        archive(value.name, value.type, value.dimensions, value.chunkShape, value.attributes, value.id,
                value.coarseFactors);
    } else if constexpr (std::is_same_v<Type, FileIndex>) {
        archive(value.format, value.stamp, value.header.attributes, value.header.variables,
                value.coordinates);
    } else {
        archive(value.first, value.second);
    }
}

class Writer {
public:
    void operator()(const auto&... values) { (write(values), ...); }
    std::string bytes;

private:
    template <class Value>
    void write(const Value& value) {
        if constexpr (std::is_scalar_v<Value>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (std::ranges::range<Value>) {
            write(value.size());
            for (const auto& each : value) write(each);
        } else {
            visit(*this, value);
        }
    }
    void write(const std::string& text) {
        write(text.size());
        bytes += text;
    }
    void write(const std::shared_ptr<const FileIndex>& index) { write(*index); }

    // In full the first time, and by its number after that.
    void write(const Samples& samples) {
        const auto [place, isNew] = numbers_.emplace(*samples, numbers_.size());
        write(place->second);
        if (isNew) write(*samples);
    }

    std::unordered_map<std::string_view, size_t> numbers_;
};

class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}
    void operator()(auto&... values) { (read(values), ...); }

private:
    std::string_view take(size_t size) {
        if (size > rest_.size()) throw Error("the index is damaged");
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }
    template <class Value>
    Value next() {
        Value value{};
        read(value);
        return value;
    }

    template <class Value>
    void read(Value& value) {
        if constexpr (std::is_scalar_v<Value>) {
            take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        } else {
            visit(*this, value);
        }
    }
    template <class Value>
    void read(std::vector<Value>& values) {
        for (auto left = next<size_t>(); left > 0; --left) values.push_back(next<Value>());
    }
    template <class Key, class Value>
    void read(std::map<Key, Value>& values) {
        for (auto left = next<size_t>(); left > 0; --left)
            values.insert(values.end(), next<std::pair<Key, Value>>());
    }
    void read(std::string& text) { text = take(next<size_t>()); }
    void read(std::shared_ptr<const FileIndex>& index) {
        index = std::make_shared<const FileIndex>(next<FileIndex>());
    }
    void read(Samples& samples) {
        const auto number = next<size_t>();
        if (number == samples_.size())
            samples_.push_back(std::make_shared<const std::string>(next<std::string>()));
        samples = samples_.at(number);
    }

    std::string_view rest_;
    std::vector<Samples> samples_;
};

std::string checksumOf(std::string_view bytes) {
    const uint32_t sum = libdeflate_crc32(0, bytes.data(), bytes.size());
    return {reinterpret_cast<const char*>(&sum), sizeof sum};
}

}  // namespace

FolderIndex loadFolderIndex(const fs::path& folder) {
    const std::string key = keyOf(folder);
    std::error_code error;
    if (cacheFolder().empty() || !is_regular_file(fileOf(key), error)) return {};
    try {
        const FileBytes file(fileOf(key));
        if (file.size() < key.size() + 4 || file.size() > mostBytesEach) return {};
        std::string bytes(file.size(), 0);
        file.read(0, std::as_writable_bytes(std::span(bytes)));
        const std::string_view body(bytes.data(), bytes.size() - 4);
        if (!bytes.ends_with(checksumOf(body))) return {};
        std::string storedKey;
        FolderIndex index;
        Reader{body}(storedKey, index);
        last_write_time(fileOf(key), fs::file_time_type::clock::now(), error);  // marks it as used
        return storedKey == key ? index : FolderIndex();
    } catch (const std::exception&) {
        return {};
    }
}

void saveFolderIndex(const fs::path& folder, const FolderIndex& index) {
    const std::string key = keyOf(folder);
    Writer writer;
    writer(key, index);
    writer.bytes += checksumOf(writer.bytes);
    if (cacheFolder().empty() || writer.bytes.size() > mostBytesEach) return;
    try {
        create_directories(cacheFolder());
        permissions(cacheFolder(), fs::perms::owner_all);  // the headers of private data are private too
        writeTextAtomically(fileOf(key), writer.bytes);
    } catch (const std::exception&) {
        return;
    }
}

void trimIndexCache(uint64_t mostBytes) {
    std::error_code error;
    std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newestFirst;
    for (fs::directory_iterator entry(cacheFolder(), error); entry != end(entry); entry.increment(error)) {
        if (entry->path().extension() == ".index") newestFirst.emplace(entry->last_write_time(error), *entry);
    }
    uint64_t bytes = 0;
    for (const auto& [time, entry] : newestFirst) {
        const uint64_t size = entry.file_size(error);
        if (!error) bytes += size;
        if (bytes > mostBytes) remove(entry.path(), error);
    }
}

}  // namespace fluxscope
