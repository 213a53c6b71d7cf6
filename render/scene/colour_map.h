// The built-in colour maps.
#pragma once

#include <QLinearGradient>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "render/scene/scene.h"

namespace fluxscope {

// 256 colours as 0xAARRGGBB, low to high.
using ColourMap = std::array<uint32_t, 256>;

std::vector<std::string> colourMapNames();

// Throws, listing the names, if there is no such map.
const ColourMap& colourMap(std::string_view name);

// Transparent for a missing value.
uint32_t colourAt(const ColourMap& colours, Range range, double value);

// From the area's left edge to its right.
QLinearGradient gradientOf(const ColourMap& colours, const QRectF& area);

// Whether it has a neutral middle.
bool diverges(std::string_view name);

// Those of a bar over that range. Where one that diverges crosses zero, its middle stays there.
ColourMap colourMapOver(std::string_view name, Range range);

}  // namespace fluxscope
