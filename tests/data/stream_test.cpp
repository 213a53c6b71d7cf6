// The caches of streaming: order, budgets, cancellation and failure.
#include <QTest>
#include <semaphore>

#include "data/device/device_cache.h"
#include "data/stream/stream_cache.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

// A cache of 100 bytes that notes the order of its loads.
struct Rig {
    StreamCache::Request item(const std::string& key, size_t bytes, bool prefetch = false) {
        return {key, bytes,
                [this, key](const Progress&) { return loads += key, std::make_shared<std::string>(key); },
                prefetch};
    }
    std::string held() const {
        std::string keys;
        for (const char key : std::string("abcde")) keys += cache.holds({key}) ? std::string{key} : "";
        return keys;
    }

    std::string loads;
    std::counting_semaphore<> arrivals{0};
    StreamCache cache{100, [this] { arrivals.release(); }};
};

}  // namespace

class StreamTest : public QObject {
    Q_OBJECT

private slots:
    void loadsComeInOrderAndOnlyOnce() {
        Rig rig;
        for (int frame = 0; frame < 2; ++frame) {
            rig.cache.want({rig.item("c", 10), rig.item("a", 10), rig.item("c", 10), rig.item("b", 10)});
            rig.cache.waitForWanted();
        }
        QCOMPARE(rig.loads, "cab");
        QCOMPARE(*std::static_pointer_cast<const std::string>(rig.cache.find("a")), "a");
        QVERIFY(!rig.cache.find("d"));
    }

    void theLongestUnusedGoesFirst() {
        Rig rig;
        rig.cache.want({rig.item("a", 40), rig.item("b", 40)});
        rig.cache.waitForWanted();
        rig.cache.find("a");
        rig.cache.want({rig.item("c", 40)});
        rig.cache.waitForWanted();
        QCOMPARE(rig.held(), "ac");
        QCOMPARE(rig.cache.bytes(), 80U);
    }

    void prefetchingStopsAtTheBudgetAndGivesWay() {
        Rig rig;
        rig.cache.want(
            {rig.item("a", 30), rig.item("b", 30, true), rig.item("c", 30, true), rig.item("d", 30, true)});
        for (int load = 0; load < 3; ++load) rig.arrivals.acquire();
        rig.cache.want({rig.item("a", 30), rig.item("e", 30), rig.item("b", 30, true),
                        rig.item("c", 30, true), rig.item("d", 30, true)});
        rig.cache.waitForWanted();
        QCOMPARE(rig.loads, "abce");
        QCOMPARE(rig.held(), "abe");
    }

    void aStaleLoadIsCancelled() {
        for (const bool stillPrefetched : {false, true}) {
            std::binary_semaphore started(0);
            Rig rig;
            const auto endless = [&](const Progress& progress) -> std::shared_ptr<const void> {
                started.release();
                while (true) progress.throwIfCancelled();
            };
            rig.cache.want({{"a", 10, endless}});
            started.acquire();
            std::vector requests = {rig.item("b", 10)};
            if (stillPrefetched) requests.push_back(rig.item("a", 10, true));
            rig.cache.want(requests);
            rig.cache.waitForWanted();
            QVERIFY(rig.cache.find("b"));
        }
    }

    void aFailureIsReportedAndLaterTriedAgain() {
        Rig rig;
        rig.cache.want(
            {{"a", 10, [](const Progress&) -> std::shared_ptr<const void> { throw Error("no disk"); }},
             rig.item("b", 10)});
        rig.cache.waitForWanted();
        QCOMPARE(errorOf([&] { rig.cache.find("a"); }).cause, "no disk");
        QCOMPARE(rig.held(), "b");
        rig.cache.want({});
        rig.cache.want({rig.item("a", 10)});
        rig.cache.waitForWanted();
        QCOMPARE(rig.held(), "ab");
    }

    void deviceCopiesKeepToTheirBudget() {
        DeviceCache cache(Backend::Host, 250);
        const auto block = [](char fill) {
            return std::make_shared<Array<char>>(Backend::Host, std::vector(100, fill));
        };
        auto a = block('a');
        const auto b = block('b');
        const auto c = block('c');
        const auto copyOfA = cache.copyOf(a, *a);
        const auto copyOfB = cache.copyOf(b, *b);
        QVERIFY(copyOfA.get() != a->data());
        QCOMPARE(cache.copyOf(a, *a), copyOfA);
        QCOMPARE(cache.copyOf(c, *c).get()[99], 'c');
        QCOMPARE(cache.bytes(), 200U);
        QCOMPARE(cache.copyOf(a, *a), copyOfA);
        QCOMPARE(copyOfB.get()[99], 'b');  // pushed out, but still held
        a.reset();
        cache.copyOf(c, *c);
        QCOMPARE(cache.bytes(), 100U);
    }
};

QTEST_GUILESS_MAIN(StreamTest)
#include "stream_test.moc"
