#include "tests/remote/rig/servers.h"

#include <curl/curl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <QDeadlineTimer>
#include <QThread>
#include <csignal>
#include <filesystem>
#include <format>
#include <fstream>
#include <sstream>

#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/core/user_folders.h"
#include "data/remote/address.h"

namespace fluxscope::test {
namespace {

namespace fs = std::filesystem;

const std::string servers = FLUXSCOPE_SERVERS;

void execute(const std::string& program, const std::vector<std::string>& arguments) {
    QStringList words;
    for (const std::string& word : arguments) words << QString::fromStdString(word);
    QProcess process;
    process.start(QString::fromStdString(servers + "/bin/" + program), words);
    if (!process.waitForFinished() || process.exitCode() != 0)
        throw std::runtime_error(
            program + " failed (./run test installs it): " + process.readAllStandardError().toStdString());
}

}  // namespace

void writeFile(const std::string& path, const std::string& text) {
    std::ofstream(path, std::ios::binary) << text;
}

std::string readFile(const std::string& path) { return textIn(path).value_or(""); }

void isolate(double patience) {
    static const QTemporaryDir home;
    for (const char* name : {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"})
        qputenv(name, home.path().toUtf8());
    for (const char* name : {"AWS_ACCESS_KEY_ID", "GS_ACCESS_KEY_ID", "MINIO_ROOT_USER"})
        qputenv(name, "tester");
    for (const char* name : {"AWS_SECRET_ACCESS_KEY", "GS_SECRET_ACCESS_KEY", "MINIO_ROOT_PASSWORD"})
        qputenv(name, "hunter2hunter2");
    for (const char* name : {"AWS_EC2_METADATA_DISABLED", "CPL_GCE_SKIP"}) qputenv(name, "true");
    for (const char* name : {"MINIO_UPDATE", "MINIO_BROWSER"}) qputenv(name, "off");
    for (const char* name : {"no_proxy", "NO_PROXY"}) qputenv(name, "*");
    for (const char* name : {"SSH_AUTH_SOCK", "SSH_ASKPASS", "AWS_PROFILE", "AWS_SESSION_TOKEN",
                             "CURL_CA_BUNDLE", "SSL_CERT_FILE"})
        qunsetenv(name);
    qputenv("FLUXSCOPE_PATIENCE", QByteArray::number(patience));
    pointBucketsAt(freePort());
}

void forgetDownloads() { fs::remove_all(userCacheFolder() / "data"); }

void pointBucketsAt(int port) {
    const QByteArray endpoint = "127.0.0.1:" + QByteArray::number(port);
    qputenv("AWS_S3_ENDPOINT", endpoint);
    qputenv("AWS_HTTPS", "NO");
    qputenv("AWS_VIRTUAL_HOSTING", "FALSE");
    qputenv("CPL_GS_ENDPOINT", "http://" + endpoint + "/");
}

void Server::start(const std::string& program, const QStringList& arguments,
                   const std::function<bool()>& isReady) {
    process_.setProcessChannelMode(QProcess::MergedChannels);
    process_.setStandardOutputFile(folder_.filePath("log"));
    process_.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });  // also if the test crashes
    process_.start(QString::fromStdString(fs::path(servers) / program), arguments);
    for (const QDeadlineTimer deadline(30'000); !deadline.hasExpired() && !process_.waitForFinished(20) &&
                                                process_.state() != QProcess::NotRunning;) {
        if (isReady && isReady()) return;
        const int socket = isReady ? -1 : connectTo(port_);
        if (socket >= 0) return (void)close(socket);
    }
    throw std::runtime_error(program + " did not start (./run test installs it): " + readFile(own("log")));
}

Server::~Server() {
    process_.terminate();
    if (!process_.waitForFinished(2000)) process_.kill();
    process_.waitForFinished();
}

Nginx::Nginx(const std::string& root) {
    execute("openssl", {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                        own("key.pem"), "-out", certificate()});
    writeFile(own("users"), "ada:{PLAIN}hunter2\n");
    writeFile(own("nginx.conf"),
              std::format(R"(user root; daemon off; master_process off; pid {0}/pid; error_log stderr;
events {{}}
http {{
    access_log off; types {{ text/html html; }} tcp_nodelay on;
    client_body_temp_path {0}; proxy_temp_path {0}; fastcgi_temp_path {0}; uwsgi_temp_path {0}; scgi_temp_path {0};
    server {{
        listen 127.0.0.1:{1}; listen 127.0.0.1:{2} ssl; http2 on;
        ssl_certificate {0}/certificate.pem; ssl_certificate_key {0}/key.pem;
        root "{3}"; autoindex on; absolute_redirect off;
        location /untagged/ {{ alias "{3}/"; etag off; if_modified_since before; }}
        location /private/ {{ alias "{3}/"; auth_basic test; auth_basic_user_file {0}/users; }}
        location /signed/ {{ alias "{3}/"; if ($arg_token != hunter2) {{ return 403; }} }}
    }}
}})",
                          folder_.path().toStdString(), port_, securePort_, root));
    start("sbin/nginx", {"-e", "stderr", "-c", folder_.filePath("nginx.conf")});
}

Minio::Minio() {
    start("bin/minio", {"server", "--quiet", "--address", "127.0.0.1:" + QString::number(port_),
                        "--certs-dir", folder_.filePath("certs"), folder_.filePath("data")});
}

void Minio::put(const std::string& path, const std::string& bytes) const {
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> request(curl_easy_init(), curl_easy_cleanup);
    CURL* easy = request.get();
    curl_easy_setopt(easy, CURLOPT_URL, std::format("http://127.0.0.1:{}/{}", port_, path).c_str());
    curl_easy_setopt(easy, CURLOPT_AWS_SIGV4, "aws:amz:us-east-1:s3");
    curl_easy_setopt(easy, CURLOPT_USERPWD, "tester:hunter2hunter2");
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, "PUT");
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, bytes.data());
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, static_cast<long>(bytes.size()));
    curl_easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
    // It listens before it is ready.
    for (const QDeadlineTimer deadline(20'000); curl_easy_perform(easy) != CURLE_OK; QThread::msleep(50)) {
        if (deadline.hasExpired()) throw std::runtime_error("MinIO did not take " + path);
    }
}

void Minio::upload(const std::string& folder, const std::string& bucket, bool isPublic) const {
    put(bucket, "");
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file())
            put(bucket + "/" + percentEncoded(entry.path().lexically_relative(folder).string()),
                readFile(entry.path()));
    }
    if (!isPublic) return;
    put(bucket + "?policy=",
        std::format(R"({{"Version": "2012-10-17", "Statement": [{{"Effect": "Allow", "Principal": "*",
        "Action": ["s3:GetObject", "s3:ListBucket"], "Resource": ["arn:aws:s3:::{0}", "arn:aws:s3:::{0}/*"]}}]}})",
                    bucket));
}

Sshd::Sshd() {
    for (const std::string key : {"host", "user", "locked"})
        execute("ssh-keygen",
                {"-q", "-t", "ed25519", "-a", "1", "-N", key == "locked" ? "hunter2" : "", "-f", own(key)});
    writeFile(own("authorized"), readFile(own("user.pub")) + readFile(own("locked.pub")));
    writeFile(own("known"), "cluster " + readFile(own("host.pub")));
    writeFile(own("banner"), "Authorised users only.\n");
    for (const char* name : {"home", "bin"}) fs::create_directory(own(name));
    writeFile(own("shell"), std::format(R"(export HOME={0} PATH={1}:$PATH XDG_CACHE_HOME={0}/cache
[ "$SSH_ORIGINAL_COMMAND" = sftp ] && exec {2}/libexec/sftp-server
echo "Welcome! fluxscope-serve is not meant here."; printf 'Quota: 81%% used'; echo "module: a warning" >&2
cd; exec sh -c "$SSH_ORIGINAL_COMMAND"
)",
                                        home(), FLUXSCOPE_PROGRAMS, servers));
    writeFile(own("sshd_config"), std::format(R"(ListenAddress 127.0.0.1:{1}
HostKey {0}/host
AuthorizedKeysFile {0}/authorized
Banner {0}/banner
ForceCommand sh {0}/shell
SetEnv HOME={0}/home
Subsystem sftp sftp
PidFile none
StrictModes no
PasswordAuthentication no
PerSourcePenalties no
PermitOpen 127.0.0.1:*
)",
                                              folder_.path().toStdString(), port_));
    writeFile(own("config"), "");
    writeFile(own("bin/ssh"),
              std::format("#!/bin/sh\nexec {}/bin/ssh -F {} \"$@\"\n", servers, own("config")));
    fs::permissions(own("bin/ssh"), fs::perms::owner_all);
    qputenv("PATH", folder_.filePath("bin").toUtf8() + ":" + qgetenv("PATH"));
    start("bin/sshd", {"-D", "-e", "-f", folder_.filePath("sshd_config")});
}

void Sshd::addHost(const std::string& name, int port, const std::string& settings) const {
    std::ofstream(own("config"), std::ios::app) << std::format(
        "Host {}\n{}HostName 127.0.0.1\nPort {}\nHostKeyAlias cluster\nUserKnownHostsFile "
        "{}\nGlobalKnownHostsFile none\nIdentitiesOnly yes\n{}",
        name, settings, port, own("known"),
        contains(settings, "IdentityFile") ? "" : "IdentityFile " + own("user") + "\n");
}

std::vector<int> Sshd::farSides() const {
    std::vector<int> ids;
    for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
        std::error_code error;
        if (fs::read_symlink(process.path() / "cwd", error) == home() &&
            fs::read_symlink(process.path() / "exe", error).filename() == "fluxscope")
            ids.push_back(std::stoi(process.path().filename()));
    }
    return ids;
}

}  // namespace fluxscope::test
