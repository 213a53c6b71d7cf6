// Runs every test of a class on the host lane, on each SIMD target that this CPU has, and on CUDA if it is
// there.
#pragma once

#include <QTest>

#include "data/device/backend.h"
#include "data/device/simd_targets.h"

namespace fluxscope::test {

// Call it from initTestCase_data().
inline void addBackendRows() {
    QTest::addColumn<int>("backend");
    QTest::addColumn<qint64>("target");
    QTest::newRow("host") << static_cast<int>(Backend::Host) << qint64{0};
    for (const SimdTarget& target : simdTargets())
        QTest::newRow(target.name.c_str()) << static_cast<int>(Backend::Simd) << qint64{target.id};
    if (preferredBackend().backend == Backend::Cuda)
        QTest::newRow("cuda") << static_cast<int>(Backend::Cuda) << qint64{0};
}

inline Backend currentBackend() {
    QFETCH_GLOBAL(int, backend);
    QFETCH_GLOBAL(qint64, target);
    forceSimdTarget(target);
    return static_cast<Backend>(backend);
}

}  // namespace fluxscope::test
