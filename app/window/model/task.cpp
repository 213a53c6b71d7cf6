#include "app/window/model/task.h"

#include <QCoreApplication>

namespace fluxscope {

Error currentError() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return Error("there is not enough memory",
                     "close other programs, or lower the cache's budget with --memory");
    } catch (const std::exception& error) {
        return Error(error.what());
    }
}

QThreadPool* taskPool() {
    // The application owns it, and so waits for cancelled work before the libraries under it shut down.
    static QThreadPool* const pool = [] {
        auto* made = new QThreadPool(QCoreApplication::instance());
        made->setMaxThreadCount(8);
        return made;
    }();
    return pool;
}

}  // namespace fluxscope
