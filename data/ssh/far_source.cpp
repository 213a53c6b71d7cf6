#include "data/ssh/far_source.h"

#include <atomic>
#include <format>

#include "data/device/parallel.h"
#include "data/ssh/source_message.h"

namespace fluxscope {
namespace {

// Into boxes whose values follow each other. Maps are cut only if they must be: their rows may share a chunk.
void cut(const Box& box, std::vector<Box>& pieces) {
    const bool isOneMap = box.step.count * box.level.count == 1;
    if (box.size() <= (isOneMap ? mostValuesInFarRead : mostValuesInFarRead / 8))
        return pieces.push_back(box);
    const auto axis = box.step.count > 1    ? &Box::step
                      : box.level.count > 1 ? &Box::level
                      : box.j.count > 1     ? &Box::j
                                            : &Box::i;
    const auto [first, count] = box.*axis;
    for (const IndexRange half :
         {IndexRange{first, count / 2}, IndexRange{first + count / 2, count - count / 2}}) {
        Box piece = box;
        piece.*axis = half;
        cut(piece, pieces);
    }
}

Message largeGrid(const FarSource& source, const std::string& digest) {
    const std::string key = "grid " + wireVersion() + digest;
    if (const auto kept = findOnDisk(key)) return Message::from_msgpack(kept->bytes);
    Message grid = source.ask({{"ask", "grid"}, {"digest", digest}});
    const std::vector<uint8_t> bytes = Message::to_msgpack(grid);
    keepOnDisk(key, "", std::as_bytes(std::span(bytes)));
    return grid;
}

std::atomic<uint64_t> sourcesOpened;

}  // namespace

FarSource::FarSource(const SourceSpec& spec)
    : farSpec_{.overrides = spec.overrides}, handle_(++sourcesOpened) {
    for (const std::string& path : spec.paths) {
        const std::shared_ptr<Host> host = schemeOf(path) == "ssh" ? Host::of(Address(path)) : nullptr;
        if (!host || (host_ && host != host_))
            throw Error("the files of one source must all be on the same SSH host", "open them separately");
        host_ = host;
        farSpec_.paths.push_back(farPathOf(Address(path)));
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory
FarSource::~FarSource() {
    if (const auto connection = openOn_.lock()) connection->tell({{"ask", "close"}, {"source", handle_}});
}

Message FarSource::openOn(const std::shared_ptr<Connection>& connection) const {
    return connection->ask(
        {{"ask", "open"}, {"source", handle_}, {"paths", farSpec_.paths}, {"overrides", farSpec_.overrides}});
}

Message FarSource::open() {
    Message reply;
    host_->use([&](const std::shared_ptr<Connection>& connection) {
        openOn_ = connection;
        reply = openOn(connection);
    });
    stamp_ = reply.at("stamp");
    isVersioned_ = reply.at("isVersioned");
    return std::move(reply.at("description"));
}

Message FarSource::ask(Message request, const std::function<void(double)>& report) const {
    request["source"] = handle_;
    Message reply;
    host_->use([&](const std::shared_ptr<Connection>& connection) {
        const auto changed = [&] {
            return LinkFailure(
                Error(farSpec_.paths[0] + " on " + target().host + " has changed since it was opened",
                      "open it again"),
                Recovery::Reopen);
        };
        if (const std::scoped_lock lock(opening_); openOn_.lock() != connection) {
            if (openOn(connection).at("stamp") != stamp_) throw changed();
            openOn_ = connection;
        }
        reply = connection->ask(request, report);
        if (reply.is_null()) throw changed();
    });
    return reply;
}

void FarSource::read(int field, const Box& box, std::span<float> values) const {
    std::vector<Box> pieces;
    cut(box, pieces);
    std::vector<size_t> starts(1);
    for (const Box& piece : pieces) starts.push_back(starts.back() + piece.size());
    overlapEach(pieces.size(), 4,
                [&](int k) { readPiece(field, pieces[k], values.subspan(starts[k], pieces[k].size())); });
}

void FarSource::readPiece(int field, const Box& box, std::span<float> values) const {
    constexpr size_t fewestWorthKeeping = 256;
    const Message request = {{"ask", "read"}, {"field", field}, {"box", toMessage(box)}};
    const bool mayBeKept = isVersioned_ && values.size() >= fewestWorthKeeping;
    const std::string key = std::format("far {} {} {}", target().address(), stamp_, request.dump());
    const auto unpack = [&](std::span<const std::byte> packed) {
        unpackSamples(packed, sizeof(float), std::as_writable_bytes(values));
    };
    if (!mayBeKept) return unpack(bytesIn(ask(request)));
    turns_.take(std::hash<std::string>()(key), [&] {
        if (const auto kept = findOnDisk(key)) return unpack(kept->bytes);
        const Message reply = ask(request);
        unpack(bytesIn(reply));
        keepOnDisk(key, "", bytesIn(reply));
    });
}

SourcePtr openFarSource(const SourceSpec& spec) {
    const auto far = std::make_shared<FarSource>(spec);
    const auto source = std::make_shared<Source>(sourceFrom(
        far->open(), {std::bind_front(largeGrid, std::cref(*far)), std::bind_front(&FarSource::read, far)}));
    source->spec = spec;
    source->far = far;
    for (std::string& file : source->files) file.insert(0, far->target().address());
    return source;
}

FarFolder listFarFolder(const Address& folder) {
    const std::shared_ptr<Host> host = Host::of(folder);
    Message reply;
    host->use([&](const std::shared_ptr<Connection>& connection) {
        reply = connection->ask({{"ask", "list"}, {"path", farPathOf(folder)}});
    });
    FarFolder listing = {host->target().address() + reply.at("path").get<std::string>()};
    for (const Message& entry : reply.at("entries"))
        listing.entries.push_back({entry.at(0), entry.at(1), entry.at(2)});
    std::ranges::sort(listing.entries, {}, &FolderEntry::name);
    return listing;
}

}  // namespace fluxscope
