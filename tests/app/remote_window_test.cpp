// Remote sources in the real window: browsing, logging in, faults and recovery.
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "app/window/model/edits.h"
#include "app/window/remote/login_dialog.h"
#include "app/window/widgets/notice.h"
#include "app/workspace/workspace_file.h"
#include "data/core/text.h"
#include "data/ssh/host.h"
#include "tests/app/driver.h"
#include "tests/remote/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

void click(QWidget* button) { QTest::mouseClick(button, Qt::LeftButton); }

}  // namespace

class RemoteWindowTest : public QObject {
    Q_OBJECT

    std::optional<Sshd> sshd_;
    std::optional<Nginx> nginx_;
    std::optional<Proxy> login_;
    std::optional<Proxy> web_;

private slots:
    void initTestCase() {
        isolate(0.05);
        const std::string home = sshd_.emplace().home();
        fs::create_directory(home + "/run 1");
        for (const int day : {0, 40})
            Sea{.steps = 40, .firstDay = day}.write(home + "/run 1/day" + std::to_string(day) + ".nc");
        Sea{.steps = 100}.write(home + "/long.nc");
        writeFile(home + "/notes.txt", "Not data.");
        age(home);
        login_.emplace(sshd_->port());
        web_.emplace(nginx_.emplace(home).port());
        sshd_->addHost("cluster", login_->port());
        sshd_->addHost("locked", login_->port(), sshd_->lockedKey());
    }

    void aFolderOnAClusterIsBrowsedToAndOpened() {
        saveProfile({.host = "cluster", .program = "/opt/absent/fluxscope"});
        Driver driver;
        driver.choose("Open…");
        click(driver.find("remote"));
        QWidget* browser = driver.find("remoteBrowser");
        QTest::keyClicks(driver.find<QComboBox>("address")->lineEdit(), "cluster\r");
        CHECK_CONTAINS(driver.find<Notice>("browsingFault")->message().toStdString(),
                       "does not start on cluster");
        snapshot(browser, "browser fault");
        click(driver.find("Host settings…"));
        snapshot(driver.find("profile"), "profile");
        driver.type("program", "fluxscope");

        auto* list = driver.find<QTreeWidget>("entries");
        const auto item = [&](const QString& name) {
            return list->findItems(name, Qt::MatchExactly).value(0);
        };
        QTRY_VERIFY(item("run 1") && item("long.nc"));
        snapshot(browser, "browser");
        list->setCurrentItem(item("run 1"));
        QTest::keyClick(list, Qt::Key_Return);
        QTRY_VERIFY(item("day40.nc"));
        click(driver.find("Open"));
        driver.settled("cluster");
        QCOMPARE(driver.studio().timeline()->info().stepCount(), 80);
        QCOMPARE(driver.window.windowTitle(), "run 1 on cluster[*] – Fluxscope");
        QCOMPARE(profileOf("cluster").program, "fluxscope");
    }

    void aLoginThatNeedsAPasswordWaitsBehindReconnect() {
        const std::string askpass = scratchPath("askpass");
        writeFile(askpass, "#!/bin/sh\necho asked >>\"$0.log\"; echo hunter2\n");
        fs::permissions(askpass, fs::perms::owner_all);
        setAskpass(askpass);
        Driver driver;
        driver.window.open({{"ssh://locked/~/long.nc"}});
        driver.settled();
        login_->dropAll();
        driver.studio().document.setTime(70);
        addAnalysis(driver.studio(), "budget");
        QTRY_VERIFY(driver.find<Notice>("fault")->message().contains("needs you to log in"));
        const int connections = login_->connections;
        QTest::qWait(500);  // three rests
        QCOMPARE(login_->connections, connections);
        QCOMPARE(readFile(askpass + ".log"), "asked\n");
        snapshot(&driver.window, "paused");

        click(driver.find("reconnect"));
        driver.settled("reconnected");
        QTRY_VERIFY(driver.find<QLabel>("headline")->text().startsWith("All rows"));
        QVERIFY(!driver.window.findChild<Notice*>("fault")->isVisible());
        QCOMPARE(readFile(askpass + ".log"), "asked\nasked\n");
    }

    void theWindowRecoversByItself() {
        Driver driver;
        driver.window.open({{web_->url("signed/long.nc?token=hunter2")}});
        driver.settled();
        const auto axis = [&] { return driver.studio().timeline()->info().time; };
        QVERIFY(
            axis() ==
            openSource({{sshd_->home() + "/long.nc"}})->fields[0]->info().time);  // the bounds have followed

        web_->inject({.times = 1'000'000});
        driver.studio().document.setTime(70);
        addAnalysis(driver.studio(), "budget");
        QTRY_VERIFY(driver.find<Notice>("fault")->message().contains("answered 503; trying again"));
        snapshot(&driver.window, "retrying");
        QTRY_VERIFY_WITH_TIMEOUT(driver.find<Notice>("fault")->message().contains("keeps trying"),
                                 Driver::patienceMs);
        web_->inject({.times = 0});
        driver.settled();
        QTRY_VERIFY(driver.find<QLabel>("headline")->text().startsWith("All rows"));

        // The model has written on.
        Sea{.steps = 120}.write(sshd_->home() + "/long.nc");
        forgetDownloads();
        driver.studio().document.setTime(40);
        QTRY_COMPARE_WITH_TIMEOUT(axis()->steps.size(), 120U, Driver::patienceMs);
        driver.settled();

        const std::string file = scratchPath("remote.fluxscope");
        Workspace workspace = driver.studio().document.workspace();
        workspace.sources.push_back({{"ssh://ada@cluster/~/run 1/*.nc"}});
        saveWorkspace(workspace, file);
        QVERIFY(!contains(readFile(file), "hunter2"));
        QVERIFY(loadWorkspace(file).sources[1] == workspace.sources[1]);
    }

    void theLoginDialogHidesASecretAndTrustsNothingByDefault() {
        LoginDialog password("(ada@cluster) One-time <b>code</b>: ", "");
        password.show();
        QTest::keyClicks(password.findChild<QLineEdit*>(), "123456\r");
        QCOMPARE(password.result(), QDialog::Accepted);
        QCOMPARE(password.answer(), "123456");
        QCOMPARE(password.findChild<QLineEdit*>()->echoMode(), QLineEdit::Password);

        LoginDialog key(
            "ED25519 key fingerprint is SHA256:abc.\nAre you sure you want to continue connecting "
            "(yes/no/[fingerprint])? ",
            "");
        key.show();
        QCOMPARE(key.focusWidget(), key.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::No));
        click(key.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Yes));
        QVERIFY(key.result() == QDialog::Accepted && key.answer() == "yes");
    }
};

QTEST_MAIN(RemoteWindowTest)
#include "remote_window_test.moc"
