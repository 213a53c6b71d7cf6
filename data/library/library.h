// A library of observations: a folder of batches that never change, and of versions that say which hold.
// docs/library.md gives its format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/write/descriptor.h"

namespace fluxscope {

// What a heading was decoded into.
struct Heading {
    std::string variable;
    std::string heading;
    std::string quantity;  // of the vocabulary; empty if it is not there
    std::string position;
};

// Where a batch came from.
struct Origin {
    std::string key;  // the same for a file and its revisions
    std::string path;
    std::string sha256;
    std::map<std::string, std::string> options;  // of its import
    double firstStamp = 0;                       // by the file's own clock, which no correction moves
    double lastStamp = 0;
};

// The rows of one file, as they are after any corrections.
struct Batch {
    std::string id;  // names its folder
    Origin origin;
    std::vector<Heading> headings;
    std::vector<int> correctedIn;  // versions
    bool hasPlaces = false;        // of its own; else its platforms' sites give them

    std::map<std::string, std::vector<std::string>> files;  // within its folder, by table
    double first = 0;                                       // its earliest and latest time
    double last = 0;
    double measurementCount = 0;

    bool has(const std::string& table) const { return files.contains(table); }
};

inline const std::string mainBranch = "latest";

struct Version {
    int number = 0;  // from 1; 0 is the empty library
    int parent = 0;
    std::string branch = mainBranch;
    std::string created;
    std::string user;
    std::string command;
    std::string summary;
    std::optional<Origin> imported;
    std::vector<Batch> added;
    std::vector<std::string> dropped;
};

// As it was when it was opened.
class Library {
public:
    explicit Library(const std::string& folder);

    const std::string& folder() const { return folder_; }
    std::string folderOf(const Batch& batch) const { return folder_ + "/data/" + batch.id; }

    const std::vector<Version>& versions() const { return versions_; }
    // Tags, and the last version of each branch.
    std::map<std::string, int> names() const;
    bool isBranch(const std::string& name) const;
    // By name or number. Throws if there is none.
    int numberOf(const std::string& version) const;

    // The oldest first.
    std::vector<const Version*> lineageOf(int version) const;
    std::vector<Batch> batchesOf(int version) const;

protected:
    std::map<std::string, int> tags() const;

    std::string folder_;
    std::vector<Version> versions_;
};

// One at a time changes a library. Readers do not wait, and see a version whole or not at all.
class LibraryWriter : private Descriptor, public Library {
public:
    // Waits for its turn. It makes the library if need be.
    explicit LibraryWriter(const std::string& folder);
    LibraryWriter(const LibraryWriter&) = delete;
    LibraryWriter& operator=(const LibraryWriter&) = delete;
    ~LibraryWriter();

    // For work in progress, which is cleared away by the next writer if this one is killed.
    std::string staging() const { return folder_ + "/staging"; }
    std::string stagingOf(const Batch& batch) const { return staging() + "/" + batch.id; }

    // The last version of the branch. Throws if there is no such branch.
    int headOf(const std::string& branch) const;

    // Its added batches are staged. Returns its number.
    int commit(Version version);

    void tag(const std::string& name, int version) const;
    // Returns its first version.
    int branch(const std::string& name, int from, const std::string& command);
};

}  // namespace fluxscope
