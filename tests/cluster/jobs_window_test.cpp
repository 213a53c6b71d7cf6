// Jobs in the real window, on a real Slurm behind a real sshd.
#include <QDesktopServices>
#include <QLabel>

#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableView>
#include <QTreeWidget>

#include "data/ssh/host.h"
#include "tests/app/driver.h"
#include "tests/cluster/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

class Jobs : public Driver {
public:
    void open(const std::string& path) {
        window.open({{path}}, "flux");
        QTRY_VERIFY_WITH_TIMEOUT(!scene().layers.empty(), patienceMs);
    }

    void click(const QString& name, QWidget* within = nullptr) {
        QWidget* button = find(name, within);
        QTRY_VERIFY_WITH_TIMEOUT(button->isEnabled(), patienceMs);
        QCoreApplication::processEvents();  // it may not have been laid out yet
        QTest::mouseClick(button, Qt::LeftButton);
    }

    std::string textOf(const QString& name) {
        return find<QPlainTextEdit>(name)->toPlainText().toStdString();
    }

    // Of the newest job, as the panel shows them.
    QString stateAndParts() {
        const QTreeWidgetItem* item = find<QTreeWidget>("jobs")->topLevelItem(0);
        return item ? item->text(2) + ", " + item->text(3) : "";
    }

    void launch(int parts) {
        QWidget* box = find("Parts");
        QTest::keyClick(box, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(box, QString::number(parts));
        QTRY_VERIFY_WITH_TIMEOUT(find("Launch")->isEnabled(), patienceMs);
        snapshot(find("launch"), QString(QTest::currentTestFunction()) + " launch");
        click("Launch");
    }
};

}  // namespace

class JobsWindowTest : public QObject {
    Q_OBJECT

    std::optional<Sshd> sshd_;
    std::optional<Slurm> slurm_;
    std::string world_;
    QUrl shown_;

public Q_SLOTS:
    void showOnDesktop(const QUrl& url) { shown_ = url; }

private slots:
    void initTestCase() {
        isolate(0.05);
        sshd_.emplace().addHost("login", sshd_->port());
        slurm_.emplace();
        world_ = writeWorld();
    }

    void init() { saveClusters({slurm_->profile("work", "login")}); }
    void cleanup() { hangUpAll(); }

    void aProfileIsMadeAndTested() {
        saveClusters({});
        Jobs jobs;
        jobs.choose("Clusters…");
        jobs.type("Name", "levante");
        jobs.type("Host", "login");
        jobs.type("Partition", "nowhere");
        jobs.find<QPlainTextEdit>("Set-up lines")
            ->setPlainText(QString::fromStdString(slurm_->profile("", "").setup));
        jobs.click("Test connection");
        QTRY_VERIFY_WITH_TIMEOUT(contains(jobs.textOf("report"), "✗ asking Slurm failed"), 20'000);
        snapshot(jobs.find("clusters"), "clusters failing");
        jobs.type("Partition", "work");
        jobs.click("Test connection");
        QTRY_VERIFY_WITH_TIMEOUT(jobs.textOf("report").ends_with("✓ The nodes can draw."), 40'000);
        snapshot(jobs.find("clusters"), "clusters");
        jobs.type("Time", "soon");
        jobs.click("Save");
        CHECK_CONTAINS(jobs.textOf("report"), "needs a time such as");
        jobs.type("Time", "0:20:00");
        jobs.click("Save");
        const Cluster saved = clusterNamed("levante");
        QCOMPARE(saved.host + saved.partition + saved.time, "loginwork0:20:00");
    }

    void aBudgetIsLaunchedFromItsFormAndOpenedAfterARestart() {
        const std::string gate = scratchPath("gate");
        Cluster cluster = slurm_->profile("work", "login");
        cluster.program = programAfter("until [ $4 = 1 -o -e " + gate + " ]; do sleep 0.1; done");
        saveClusters({cluster});
        {
            Jobs jobs;
            jobs.open(world_);
            jobs.choose("Budget");
            jobs.click("Run on…");
            QTRY_VERIFY_WITH_TIMEOUT(contains(jobs.textOf("Script"), "#SBATCH --mem=2000M"), 20'000);
            CHECK_CONTAINS(jobs.find<QLabel>("Inputs")->text().toStdString(), "MB will be copied to login");
            jobs.launch(3);
            QTRY_COMPARE_WITH_TIMEOUT(jobs.stateAndParts(), "running, 1 of 3", 20'000);
            QTRY_VERIFY(contains(jobs.textOf("log"), "Done."));
            jobs.settled("running");
        }
        hangUpAll();
        Jobs jobs;
        jobs.window.jobs().reload();
        jobs.click("job count");
        QTRY_COMPARE(jobs.stateAndParts(), "running, 1 of 3");
        writeFile(gate, "");
        jobs.click("Open result");
        QWidget* result = jobs.find("result");
        snapshot(result, "result");
        Options options = savedJobs()[0].job.invocation.arguments;
        const Result local = run("budget", {{world_}}, options);
        QCOMPARE(result->findChild<QTableView*>()->model()->rowCount(), std::ssize(local.table.rows));
        const std::string copy = scratchPath("budget.csv");
        jobs.click("Export…", result);
        jobs.saveAs(copy);
        for (const std::string& row : split(csvOf(local), "\n")) CHECK_CONTAINS(readFile(copy), row);
    }

    void aTrendMapIsStreamedFromWhereItLies() {
        Jobs jobs;
        jobs.open("ssh://login" + world_);
        jobs.choose("Trend");
        jobs.click("Run on…");
        QTRY_COMPARE_WITH_TIMEOUT(jobs.find<QLabel>("Inputs")->text(), "Nothing needs to be copied.", 20'000);
        jobs.launch(2);
        jobs.click("Open result");
        const std::vector<SourceSpec>& sources = jobs.studio().document.workspace().sources;
        QTRY_COMPARE_WITH_TIMEOUT(sources.size(), 2U, 20'000);
        QCOMPARE(sources[1].paths[0], "ssh://login" + savedJobs()[0].job.folder + "/output/trend.nc");
        jobs.settled("trend");
        QCOMPARE(differenceOfFields(writtenBy("trend", {{world_}}, {{"var", "flux"}}).paths[0],
                                    sources[1].paths[0]),
                 "");
    }

    void aFilmIsCancelledRetriedShownAndRemoved() {
        Cluster cluster = slurm_->profile("work", "login");
        cluster.partition = "closed";
        saveClusters({cluster});
        Jobs jobs;
        jobs.open(world_);
        jobs.studio().document.edit([](Workspace& workspace) {
            workspace.film.width = 160, workspace.film.height = 120;
            workspace.film.seconds = 1, workspace.film.framesPerSecond = 6;
        });
        jobs.choose("Film…");
        jobs.click("Run on…", jobs.find("film"));
        jobs.launch(2);
        QTRY_COMPARE_WITH_TIMEOUT(jobs.stateAndParts(), "queued, 0 of 2", 20'000);
        QTRY_COMPARE_WITH_TIMEOUT(jobs.find<QLabel>("message")->text(), "waiting: PartitionDown", 20'000);
        jobs.click("Cancel job");
        QTRY_COMPARE(jobs.stateAndParts(), "cancelled, 0 of 2");
        init();
        jobs.click("Retry");
        QDesktopServices::setUrlHandler("file", this, "showOnDesktop");
        jobs.click("Open result");
        QTRY_VERIFY(shown_.isLocalFile());
        QDesktopServices::unsetUrlHandler("file");
        QCOMPARE(filmFacts(shown_.toLocalFile().toStdString()), "h264,160,120,6");

        const Job job = savedJobs()[0].job;
        jobs.click("Remove job");
        jobs.click("Yes");
        QTRY_VERIFY(jobs.find<QTreeWidget>("jobs")->findItems(QString::fromStdString(job.id), {}).empty());
        QVERIFY(!fs::exists(job.folder));
    }

    void aSiteIsPublishedHereAndByAJobAlike() {
        Jobs jobs;
        jobs.open(world_);
        const auto fillIn = [&] {
            jobs.choose("Publish for the web…");
            jobs.type("Heading", "Our <sea>");
            jobs.type("Cells", "16");
            snapshot(jobs.find("publish"), "publish");
        };
        const std::string local = scratchPath("site");
        fillIn();
        jobs.click("Publish…");
        jobs.saveAs(local);
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(local + "/index.html"), 20'000);
        fillIn();
        jobs.click("Run on…", jobs.find("publish"));
        jobs.click("Launch");
        QDesktopServices::setUrlHandler("file", this, "showOnDesktop");
        jobs.click("Open result");
        QTRY_COMPARE(shown_.fileName(), "index.html");
        QDesktopServices::unsetUrlHandler("file");
        const std::string far = fs::path(shown_.toLocalFile().toStdString()).parent_path();
        std::string all;
        for (const PlacedFile& file : filesAt(local)) {
            all += readFile(file.place);
            QVERIFY(readFile(file.place) == readFile(far + file.place.substr(local.size())));
        }
        CHECK_CONTAINS(all, "Our ");
    }
};

QTEST_MAIN(JobsWindowTest)
#include "jobs_window_test.moc"
