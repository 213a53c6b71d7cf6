// Every render kernel. Launch one with dispatch(backend, RenderKernel(...)).
#pragma once

#include <variant>

#include "data/device/launch.h"
#include "render/kernels/half_angle.h"
#include "render/kernels/particles.h"
#include "render/kernels/volume.h"

namespace fluxscope {

using RenderKernel = std::variant<BlendSteps, PackCorners, MoveTracers, EmitTracers, EmitFlux,
                                  ProjectParticles, CastLight, ShadeParticles, MarchEye>;

void runOn(OnHost, const RenderKernel& kernel);
void runOn(OnSimd, const RenderKernel& kernel);
void runOn(OnCuda, const RenderKernel& kernel);

}  // namespace fluxscope
