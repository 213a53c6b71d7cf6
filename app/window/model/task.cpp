#include "app/window/model/task.h"

#include <QCoreApplication>
#include <QFutureWatcher>
#include <QtConcurrentRun>
#include <atomic>

#include "data/device/errand.h"

namespace fluxscope {
namespace {

// These threads mostly wait for files or for oneTBB, so there are more of them than cores. The application
// owns the pool, and so waits for cancelled work before the libraries under it shut down.
QThreadPool* taskPool() {
    static QThreadPool* const pool = [] {
        auto* made = new QThreadPool(QCoreApplication::instance());
        made->setMaxThreadCount(32);
        return made;
    }();
    return pool;
}

}  // namespace

Error currentError() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const LinkFailure& failure) {
        return failure.error;
    } catch (const std::bad_alloc&) {
        return Error("there is not enough memory", "close other programs, or lower the budget with --memory");
    } catch (const std::exception& error) {
        return Error(error.what());
    }
}

struct Task::Run {
    std::stop_source stop;
    std::atomic<double> fraction = 0;
};

void Task::launch(std::function<Ending(const Progress&)> work, std::function<void(const Error&)> failed) {
    cancel();
    const auto run = run_ = std::make_shared<Run>();
    // A watcher, since QFuture::then() would call back at once for work that is already over.
    auto* watcher = new QFutureWatcher<Ending>(this);
    connect(watcher, &QFutureWatcherBase::finished, this, [this, run, watcher] {
        watcher->deleteLater();
        if (run != run_) return;
        run_.reset();
        watcher->result()();
    });
    watcher->setFuture(
        QtConcurrent::run(taskPool(), [run, work = std::move(work), failed = std::move(failed)]() -> Ending {
            try {
                const Progress progress = {run->stop.get_token(),
                                           [run](double fraction) { run->fraction = fraction; }};
                progress.throwIfCancelled();
                const ErrandScope errand(progress.stop);
                return work(progress);
            } catch (...) {
                return [failed, error = currentError()] { failed(error); };
            }
        }));
}

void Task::cancel() {
    if (run_) std::exchange(run_, nullptr)->stop.request_stop();
}

double Task::fractionDone() const { return run_ ? run_->fraction.load() : 0; }

}  // namespace fluxscope
