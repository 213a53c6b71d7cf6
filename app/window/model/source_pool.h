// Keeps the document's sources open. Opening happens in the background.
#pragma once

#include <QObject>
#include <memory>
#include <optional>
#include <vector>

#include "app/window/model/document.h"
#include "app/window/model/links.h"

namespace fluxscope {

class SourcePool : public QObject {
    Q_OBJECT

public:
    SourcePool(const Document& document, Links& links);
    ~SourcePool() override;

    // One for each of the document's: null while it is opening, and if that failed.
    std::vector<SourcePtr> sources() const;
    SourcePtr source(int index) const;
    std::optional<Error> error(int index) const;

    // Saves opening it again when it is about to enter the document.
    void offer(SourcePtr source) { offered_ = std::move(source); }

    // Replaces each provisional source with the whole one. It stays in use until then.
    void complete();

    // After one has changed. They stay in use until then.
    void reopenLibraries();

Q_SIGNALS:
    void changed();

private:
    struct Entry;
    void open(Entry& entry, Purpose purpose);
    void retry(Recovery recovery);
    void follow(const std::vector<SourceSpec>& specs);

    Links& links_;
    std::vector<std::unique_ptr<Entry>> entries_;
    SourcePtr offered_;
};

}  // namespace fluxscope
