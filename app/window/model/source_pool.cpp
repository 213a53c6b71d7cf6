#include "app/window/model/source_pool.h"

#include <algorithm>

#include "app/window/model/task.h"
#include "data/remote/address.h"

namespace fluxscope {

struct SourcePool::Entry {
    SourceSpec spec;
    SourcePtr source;
    std::optional<Error> error;
    Task opening;
};

SourcePool::SourcePool(const Document& document, Links& links) : links_(links) {
    connect(&links, &Links::retrying, this, &SourcePool::retry);
    connect(&document, &Document::edited, this, [this, &document] { follow(document.workspace().sources); });
}

SourcePool::~SourcePool() = default;

void SourcePool::follow(const std::vector<SourceSpec>& specs) {
    if (std::ranges::equal(entries_, specs, {}, [](const auto& entry) { return entry->spec; })) return;
    std::vector<std::unique_ptr<Entry>> old = std::exchange(entries_, {});
    for (const SourceSpec& spec : specs) {
        const auto kept =
            std::ranges::find_if(old, [&](const auto& entry) { return entry && entry->spec == spec; });
        if (kept != old.end()) {
            entries_.push_back(std::move(*kept));
            continue;
        }
        Entry* const entry = entries_.emplace_back(std::make_unique<Entry>()).get();
        entry->spec = spec;
        if (offered_ && offered_->spec == spec) {
            entry->source = std::exchange(offered_, nullptr);
            continue;
        }
        open(*entry, Purpose::FirstLook);
    }
    for (const auto& gone : old) {
        if (gone) links_.report(&gone->opening, std::nullopt);
    }
    Q_EMIT changed();
}

void SourcePool::open(Entry& entry, Purpose purpose) {
    const auto settle = [this, &entry](const SourcePtr& source, const std::optional<Error>& error) {
        // What is open stays on show while its host cannot be reached.
        if (!error || error->recovery == Recovery::None) entry.source = source;
        links_.report(&entry.opening, entry.error = error);
        Q_EMIT changed();
    };
    entry.opening.start([spec = entry.spec,
                         purpose](const Progress& progress) { return openSource(spec, progress, purpose); },
                        [settle](const SourcePtr& source) { settle(source, std::nullopt); },
                        [settle](const Error& error) { settle(nullptr, error); });
}

void SourcePool::retry(Recovery recovery) {
    for (const auto& entry : entries_) {
        const bool mayHaveChanged =
            recovery == Recovery::Reopen && std::ranges::any_of(entry->spec.paths, isAddress);
        if (!entry->opening.isRunning() &&
            (mayHaveChanged || (entry->error && entry->error->recovery == recovery)))
            open(*entry, Purpose::FirstLook);
    }
}

void SourcePool::complete() {
    for (const auto& entry : entries_) {
        if (entry->source && entry->source->isProvisional && !entry->error && !entry->opening.isRunning())
            open(*entry, Purpose::General);
    }
}

void SourcePool::reopenLibraries() {
    for (const auto& entry : entries_) {
        if (entry->source && entry->source->library) open(*entry, Purpose::General);
    }
}

std::vector<SourcePtr> SourcePool::sources() const {
    std::vector<SourcePtr> sources(entries_.size());
    std::ranges::transform(entries_, sources.begin(), [](const auto& entry) { return entry->source; });
    return sources;
}

SourcePtr SourcePool::source(int index) const {
    return index < std::ssize(entries_) ? entries_[index]->source : nullptr;
}

std::optional<Error> SourcePool::error(int index) const {
    return index < std::ssize(entries_) ? entries_[index]->error : std::nullopt;
}

}  // namespace fluxscope
