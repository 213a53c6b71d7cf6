// Real servers on 127.0.0.1, with throwaway keys and ports. Each is stopped with its object.
#pragma once

#include <QProcess>
#include <QTemporaryDir>
#include <string>

#include "tests/remote/rig/sockets.h"

namespace fluxscope::test {

// Gives this process, and what it starts, a cache and settings of their own, keys for the servers here, and
// no way to any other credentials or host. Retries and stalls take that share of their usual time.
void isolate(double patience);

// Empties the disk cache.
void forgetDownloads();

void writeFile(const std::string& path, const std::string& text);
std::string readFile(const std::string& path);

class Server {
public:
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    int port() const { return port_; }

protected:
    Server() = default;
    // Returns once it listens, or else is ready.
    void start(const std::string& program, const QStringList& arguments,
               const std::function<bool()>& isReady = {});
    std::string own(const std::string& name) const {
        return folder_.filePath(QString::fromStdString(name)).toStdString();
    }

    QTemporaryDir folder_;
    int port_ = freePort();
    QProcess process_;
};

// Serves a folder, with index pages. Under /private/ it wants the user "ada" with the password "hunter2", and
// under /signed/ the query "token=hunter2". Under /untagged/ it gives no ETags.
class Nginx : public Server {
public:
    explicit Nginx(const std::string& root);

    std::string secureUrl(const std::string& path) const {
        return "https://127.0.0.1:" + std::to_string(securePort_) + "/" + path;
    }
    std::string certificate() const { return own("certificate.pem"); }

private:
    int securePort_ = freePort();
};

class Minio : public Server {
public:
    Minio();

    // Copies a folder's files into a new bucket.
    void upload(const std::string& folder, const std::string& bucket, bool isPublic = false) const;

private:
    void put(const std::string& path, const std::string& bytes) const;
};

// Has GDAL's s3 and gs go to that port.
void pointBucketsAt(int port);

// Has a banner, and a chatty shell. It puts an `ssh` first on the PATH that reads a configuration of the
// test's own.
class Sshd : public Server {
public:
    Sshd();

    // Lets `ssh NAME` reach it through that port. `settings` are lines that come first.
    void addHost(const std::string& name, int port, const std::string& settings = {}) const;
    // The settings for a key that is locked with the passphrase "hunter2".
    std::string lockedKey() const { return "IdentityFile " + own("locked") + "\n"; }
    // The far side's.
    std::string home() const { return own("home"); }
    // The ids of the far sides that are running.
    std::vector<int> farSides() const;
};

}  // namespace fluxscope::test
