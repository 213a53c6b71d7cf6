// Draws the opaque scene with VTK in an off-screen window, and reads back its colour and depth.
#pragma once

#include <memory>
#include <vector>

#include "render/kernels/half_angle.h"
#include "render/opaque/mesh.h"

namespace fluxscope {

struct OpaqueShot {
    std::vector<Drawable> drawables;
    View eye;
    float nearDepth = 0;
    float farDepth = 1;
    QColor background;
    float lineWidth = 1;
    bool smoothEdges = false;
    bool operator==(const OpaqueShot&) const = default;
};

// It owns an OpenGL context, so it must stay on the thread that made it.
class OpaquePass {
public:
    // Throws if there is no OpenGL.
    OpaquePass();
    ~OpaquePass();

    // Valid until the next call. The same shot again costs nothing.
    Backdrop draw(const OpaqueShot& shot);

    // Has the driver make its buffers and compile its shaders, which the first picture would wait for.
    void warmUp(QSize size);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace fluxscope
