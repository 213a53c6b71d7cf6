// Work off the GUI thread, of which only the latest counts.
#pragma once

#include <QFuture>
#include <QObject>
#include <QThreadPool>
#include <QtConcurrentRun>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "data/core/error.h"
#include "data/core/progress.h"

namespace fluxscope {

// Anything that was thrown, as an Error for the user.
Error currentError();

// These threads mostly wait for files or for oneTBB, so there are more of them than cores.
QThreadPool* taskPool();

class Task : public QObject {
public:
    ~Task() override { cancel(); }

    // Cancels what was running. `done` or `failed` is later called on this object's thread, unless the work
    // is cancelled first.
    template <class Work, class Done>
    void start(Work work, Done done, std::function<void(const Error&)> failed) {
        cancel();
        const auto run = run_ = std::make_shared<Run>();
        QtConcurrent::run(taskPool(), [=]() -> std::function<void()> {
            try {
                const Progress progress = {run->stop.get_token(),
                                           [run](double fraction) { run->fraction = fraction; }};
                progress.throwIfCancelled();
                return [done, result = work(progress)] { done(result); };
            } catch (...) {
                return [failed, error = currentError()] { failed(error); };
            }
        }).then(this, [this, run](const std::function<void()>& finish) {
            if (run != run_) return;
            run_.reset();
            finish();
        });
    }

    void cancel() {
        if (run_) std::exchange(run_, nullptr)->stop.request_stop();
    }
    bool isRunning() const { return run_ != nullptr; }
    double fractionDone() const { return run_ ? run_->fraction.load() : 0; }

private:
    struct Run {
        std::stop_source stop;
        std::atomic<double> fraction = 0;
    };
    std::shared_ptr<Run> run_;
};

}  // namespace fluxscope
