#include "analysis/remote/serve.h"

#include <fcntl.h>
#include <oneapi/tbb/global_control.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <thread>

#include "analysis/remote/far_side.h"
#include "data/device/errand.h"

namespace fluxscope {
namespace {

using namespace std::chrono_literals;

class Server {
public:
    // Whatever a library prints goes to standard error, not into a frame.
    Server() : output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        put("\n" + std::string(greetingStart) + wireVersion() + "\n");
    }

    [[noreturn]] void run(int threads) {
        // An operation has a queue of its own, so that pictures go on beside it.
        for (int k = 0; k < threads; ++k) std::thread([this] { work(reads_); }).detach();
        for (int k = 0; k < 2; ++k) std::thread([this] { work(runs_); }).detach();
        std::thread([this] { showLife(); }).detach();
        const auto read = [](std::span<std::byte> bytes) {
            return std::fread(bytes.data(), 1, bytes.size(), stdin) == bytes.size();
        };
        try {
            while (std::optional<Message> request = readFrame(read)) take(std::move(*request));
        } catch (const std::exception& error) {
            std::fprintf(stderr, "fluxscope serve: %s\n", error.what());
        }
        // Cancelled work gets a moment to remove its temporary files.
        std::unique_lock lock(mutex_);
        for (auto& [id, stop] : active_) stop.request_stop();
        changed_.wait_for(lock, 3s, [this] { return active_.empty(); });
        _exit(0);
    }

private:
    void take(Message request) {
        if (request.at("ask") == "close") return side_.close(request.at("source"));
        const uint64_t id = request.at("id");
        const std::scoped_lock lock(mutex_);
        if (request["ask"] == "cancel") {
            if (active_.contains(id)) active_[id].request_stop();
            return;
        }
        active_[id] = {};
        (request["ask"] == "run" ? runs_ : reads_).push_back(std::move(request));
        changed_.notify_all();
    }

    [[noreturn]] void work(std::deque<Message>& queue) {
        std::unique_lock lock(mutex_);
        while (true) {
            changed_.wait(lock, [&] { return !queue.empty(); });
            const Message request = std::move(queue.front());
            queue.pop_front();
            const uint64_t id = request["id"];
            const std::stop_token stop = active_[id].get_token();
            lock.unlock();
            if (!stop.stop_requested()) put(replyTo(request, stop), stop);
            lock.lock();
            active_.erase(id);
            changed_.notify_all();
        }
    }

    std::string replyTo(const Message& request, const std::stop_token& stop) {
        const auto failure = [&](const Error& error) {
            return frameOf({{"id", request["id"]}, {"error", toMessage(error)}});
        };
        std::atomic<int> percentSent = 0;
        const auto report = [&](double fraction) {
            const int percent = 100 * fraction;
            if (percentSent.exchange(percent) != percent)
                put(frameOf({{"id", request["id"]}, {"progress", fraction}}));
        };
        try {
            const ErrandScope errand(stop);
            return frameOf({{"id", request["id"]}, {"result", side_.answer(request, {stop, report})}});
        } catch (const Error& error) {
            return failure(error);
        } catch (const std::bad_alloc&) {
            return failure(Error("there is not enough memory", "ask for less"));
        } catch (const std::exception& error) {
            return failure(Error(error.what()));
        }
    }

    // So that the other side can tell slow work from a dead link.
    [[noreturn]] void showLife() {
        std::unique_lock lock(mutex_);
        while (true) {
            changed_.wait(lock, [this] { return !active_.empty(); });
            if (changed_.wait_for(lock, 250ms, [this] { return active_.empty(); })) continue;
            lock.unlock();
            put(frameOf(Message::object()));
            lock.lock();
        }
    }

    // A reply that has gone stale while it waited for the link is dropped.
    void put(std::string_view bytes, const std::stop_token& stop = {}) {
        const std::scoped_lock lock(writing_);
        if (stop.stop_requested()) return;
        while (!bytes.empty()) {
            const ssize_t count = write(output_, bytes.data(), bytes.size());
            if (count < 0 && errno != EINTR) return;  // the input ends too
            bytes.remove_prefix(std::max<ssize_t>(count, 0));
        }
    }

    int output_;
    std::mutex writing_;
    FarSide side_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Message> reads_;
    std::deque<Message> runs_;
    std::map<uint64_t, std::stop_source> active_;
};

}  // namespace

void serve(int threads) {
    std::signal(SIGPIPE, SIG_IGN);
    threads = std::min<int>(threads,
                            tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
    const tbb::global_control modest(tbb::global_control::max_allowed_parallelism, threads);
    // Even on one core, a read must not wait behind the opening of another source.
    Server().run(std::max(threads, 2));
}

}  // namespace fluxscope
