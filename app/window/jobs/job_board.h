// The user's jobs as the window knows them. It follows those that are under way, and rests when none is.
#pragma once

#include <QTimer>

#include "analysis/cluster/jobs.h"
#include "app/window/model/task.h"

namespace fluxscope {

class JobBoard : public QObject {
    Q_OBJECT

public:
    JobBoard();

    // The newest first.
    const std::vector<JobRecord>& records() const { return records_; }
    int activeCount() const;
    // What is being done to the job from here, such as "copying 40%"; empty if nothing is.
    std::string doing(const std::string& id) const;
    // Whether quitting would leave a job unsent.
    bool isSending() const;

    // Finds the saved jobs, also those of the command line, and asks how they stand.
    void reload();

    void launch(const Job& job);
    void retry(const std::string& id);
    void cancel(const std::string& id);
    void remove(const std::string& id);
    // Any other work for the job. `done` is called on this thread.
    void act(const std::string& id, const std::string& doing,
             const std::function<void(const Progress&)>& work, const std::function<void()>& done = {});

Q_SIGNALS:
    void changed();
    void launched(const std::string& id);
    void ended(const fluxscope::JobRecord& record);
    void failed(const fluxscope::Error& error);

private:
    struct Action {
        std::string doing;
        Task task;
    };

    void ask(bool isWantedNow);
    void take(std::vector<JobRecord> records);

    std::vector<JobRecord> records_;
    std::map<std::string, Action> actions_;
    Task looking_;
    QTimer rest_;
    QTimer ticks_;  // while an action is under way
};

// Lets its host ask for a password again. For what the user has just asked for.
void allowLoginTo(const Cluster& cluster);

}  // namespace fluxscope
