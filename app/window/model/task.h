// Work off the GUI thread, of which only the latest counts.
#pragma once

#include <QObject>
#include <functional>
#include <memory>

#include "data/core/error.h"
#include "data/core/progress.h"

namespace fluxscope {

// Anything that was thrown, as an Error for the user.
Error currentError();

class Task : public QObject {
public:
    ~Task() override { cancel(); }

    // Cancels what was running. `done` or `failed` is later called from this thread's event loop, unless the
    // work is cancelled first.
    template <class Work, class Done>
    void start(const Work& work, const Done& done, std::function<void(const Error&)> failed) {
        launch(
            [work, done](const Progress& progress) -> Ending {
                return [done, result = work(progress)] { done(result); };
            },
            std::move(failed));
    }

    void cancel();
    bool isRunning() const { return run_ != nullptr; }
    double fractionDone() const;

private:
    using Ending = std::function<void()>;
    struct Run;

    void launch(std::function<Ending(const Progress&)> work, std::function<void(const Error&)> failed);

    std::shared_ptr<Run> run_;
};

}  // namespace fluxscope
