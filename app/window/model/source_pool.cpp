#include "app/window/model/source_pool.h"

#include <algorithm>

#include "app/window/model/task.h"

namespace fluxscope {

struct SourcePool::Entry {
    SourceSpec spec;
    SourcePtr source;
    std::optional<Error> error;
    Task opening;
};

SourcePool::SourcePool(const Document& document) {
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
        entry->opening.start([spec](const Progress& progress) { return openSource(spec, progress); },
                             [this, entry](const SourcePtr& source) {
                                 entry->source = source;
                                 Q_EMIT changed();
                             },
                             [this, entry](const Error& error) {
                                 entry->error = error;
                                 Q_EMIT changed();
                             });
    }
    Q_EMIT changed();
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
