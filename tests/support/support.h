// What most tests need: a place for files, the real data, and checks of numbers and of errors.
#pragma once

#include <QTest>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "data/core/error.h"
#include "data/field/field.h"

namespace fluxscope::test {

// A path that no other call has returned, ending in `name`, in a folder that is removed at exit.
std::string scratchPath(const std::string& name = "file.nc");

// The path of a real file or folder, such as "co2/takahashi09"; empty if this machine lacks it.
std::string realData(const std::string& name);

// All of a field, in the order step, level, j, i.
std::vector<float> readAll(const Field& field);

// The Error that `action` throws, or one that says "nothing was thrown".
Error errorOf(const std::function<void()>& action);

bool checkNear(double actual, double expected, double tolerance, const char* what, const char* file,
               int line);
bool checkContains(const std::string& text, const std::string& part, const char* file, int line);

}  // namespace fluxscope::test

#define CHECK_NEAR(actual, expected, tolerance)                                                            \
    do {                                                                                                   \
        if (!fluxscope::test::checkNear(actual, expected, tolerance, #actual, __FILE__, __LINE__)) return; \
    } while (false)

#define CHECK_CONTAINS(text, part)                                                   \
    do {                                                                             \
        if (!fluxscope::test::checkContains(text, part, __FILE__, __LINE__)) return; \
    } while (false)
