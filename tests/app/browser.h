// Headless Chromium, worked through its DevTools pipe. It can reach no host but this one.
#pragma once

#include <unistd.h>

#include <QImage>
#include <QProcess>
#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace fluxscope::test {

class Browser {
public:
    using Json = nlohmann::json;

    explicit Browser(const std::string& url) {
        process_.setChildProcessModifier([] {
            dup2(STDIN_FILENO, 3);
            dup2(STDOUT_FILENO, 4);
        });
        process_.setStandardErrorFile(QProcess::nullDevice());
        process_.start(
            "chromium",
            {"--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
             "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1200,900",
             "--remote-debugging-pipe", QString::fromStdString("--user-data-dir=" + scratchPath("profile"))});
        call("Browser.setDownloadBehavior", {{"behavior", "allow"}, {"downloadPath", downloads}});
        const Json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
        session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
        for (const char* domain : {"Network.enable", "Runtime.enable", "Log.enable"}) call(domain);
        call("Page.navigate", {{"url", url}});
    }
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;
    ~Browser() {
        process_.closeWriteChannel();
        process_.waitForFinished();
    }

    Json call(const std::string& method, const Json& parameters = Json::object()) {
        Json request = {{"id", ++id_}, {"method", method}, {"params", parameters}};
        if (!session_.empty()) request["sessionId"] = session_;
        process_.write(QByteArray::fromStdString(request.dump()) + '\0');
        for (Json message = next();; message = next()) {
            if (message.value("id", 0) == id_) return message.at("result");
            const std::string event = message.value("method", "");
            if (event == "Network.requestWillBeSent") requests.push_back(message["params"]["request"]["url"]);
            if (event == "Runtime.exceptionThrown" ||
                (event == "Log.entryAdded" && message["params"]["entry"]["level"] == "error"))
                faults += message.dump();
        }
    }

    // Null if it throws.
    Json value(const std::string& script) {
        return call("Runtime.evaluate", {{"expression", script}, {"returnByValue", true}})["result"].value(
            "value", Json());
    }

    std::string text(const std::string& id) {
        return value("document.getElementById('" + id + "')?.textContent ?? ''").get<std::string>();
    }

    // At shares of an element's width and height.
    void click(const std::string& id, double across = 0.5, double down = 0.5) {
        const Json box = value("document.getElementById('" + id + "').getBoundingClientRect().toJSON()");
        for (const char* type : {"mousePressed", "mouseReleased"})
            call("Input.dispatchMouseEvent",
                 {{"type", type},
                  {"button", "left"},
                  {"clickCount", 1},
                  {"x", box["x"].get<double>() + across * box["width"].get<double>()},
                  {"y", box["y"].get<double>() + down * box["height"].get<double>()}});
    }

    // With FLUXSCOPE_SCREENSHOTS set to a folder, the page is saved there.
    QImage screenshot(const QString& name) {
        const QImage image = QImage::fromData(
            QByteArray::fromBase64(QByteArray::fromStdString(call("Page.captureScreenshot")["data"])));
        if (const QString folder = qEnvironmentVariable("FLUXSCOPE_SCREENSHOTS"); !folder.isEmpty())
            image.save(folder + "/" + name + ".png");
        return image;
    }

    const std::string downloads = scratchPath("downloads");
    std::vector<std::string> requests;
    std::string faults;  // exceptions, and what its policy blocked

private:
    Json next() {
        while (!unread_.contains('\0')) {
            if (!process_.bytesAvailable() && !process_.waitForReadyRead(60'000))
                throw std::runtime_error("chromium does not answer: " + process_.errorString().toStdString());
            unread_ += process_.readAll();
        }
        const Json message = Json::parse(unread_.constData());
        unread_.remove(0, unread_.indexOf('\0') + 1);
        return message;
    }

    QProcess process_;
    QByteArray unread_;
    std::string session_;
    int id_ = 0;
};

}  // namespace fluxscope::test
