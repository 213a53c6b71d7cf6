// Keeps the document's sources open. Opening happens in the background.
#pragma once

#include <QObject>
#include <memory>
#include <optional>
#include <vector>

#include "app/window/model/document.h"

namespace fluxscope {

class SourcePool : public QObject {
    Q_OBJECT

public:
    explicit SourcePool(const Document& document);
    ~SourcePool() override;

    // One for each of the document's: null while it is opening, and if that failed.
    std::vector<SourcePtr> sources() const;
    SourcePtr source(int index) const;
    std::optional<Error> error(int index) const;

    // Saves opening it again when it is about to enter the document.
    void offer(SourcePtr source) { offered_ = std::move(source); }

Q_SIGNALS:
    void changed();

private:
    struct Entry;
    void follow(const std::vector<SourceSpec>& specs);

    std::vector<std::unique_ptr<Entry>> entries_;
    SourcePtr offered_;
};

}  // namespace fluxscope
