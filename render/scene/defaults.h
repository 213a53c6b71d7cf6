// The choices that give a good picture of a source with no dialog.
#pragma once

#include <string>

#include "data/source/source.h"
#include "render/scene/scene.h"

namespace fluxscope {

// Whether its colours should be centred on zero.
bool isSigned(const FieldInfo& field);
std::string colourMapFor(const FieldInfo& field);

// A layer of that kind with a fitting colour map and opacity. `variable` may be empty for tracers.
Layer defaultLayer(Layer::Kind kind, const Source& source, int sourceIndex, const std::string& variable);

// The variable most worth seeing first.
FieldPtr leadingField(const Source& source);

// Layers and view for one variable: a volume in the box if it has depth; a slice otherwise, on the globe
// if it is global; with flux particles if it is a carbon flux.
Scene defaultScene(const Source& source, int sourceIndex, const std::string& variable);

}  // namespace fluxscope
