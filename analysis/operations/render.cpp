// The declaration of `render`. It draws, so the second executable runs it.
#include "analysis/operation/parameters.h"

namespace fluxscope {
namespace {

using Type = Parameter::Type;

const Registration registration({
    .name = "render",
    .summary = "A picture, a figure or a film of a source or a workspace, with no window",
    .parameters =
        {variableParameter(),
         timeParameter("the first step, or the workspace's; for a film, all"),
         depthParameter(),
         {.name = "view",
          .type = Type::Choice,
          .help = "How to show it. Default: what suits the variable, or the workspace's page, or its view",
          .choices = {"map", "globe", "volume"}},
         {.name = "theme",
          .type = Type::Choice,
          .help = "The background. Default: dark for the view and light for a figure, or the workspace's",
          .choices = {"dark", "light"}},
         {.name = "size",
          .type = Type::Size,
          .help = "The size of a picture or a film. Default: 1280x720, or the workspace's",
          .unit = "pixels"},
         {.name = "colours", .help = "The colour map, such as balance or viridis"},
         {.name = "range", .help = "LOW,HIGH of the colours"},
         {.name = "projection",
          .help = "Makes a figure of a map: robinson, equal-earth, north-polar or another preset, a PROJ "
                  "string or a code"},
         numberParameter("meridian", "The map's central longitude", "degrees", "", -360, 360),
         {.name = "extent", .help = "W,S,E,N of the map. Default: the grid's"},
         {.name = "log", .type = Type::Flag, .help = "Logarithmic colours on the map"},
         {.name = "steps",
          .type = Type::Integer,
          .help = "Colours in that many steps on the map",
          .least = 2,
          .most = 64},
         {.name = "smooth",
          .type = Type::Flag,
          .help = "Interpolate between the map's cells; with --steps, filled contours"},
         numberParameter("width", "Makes a figure of that width. Default: 180, or the workspace's", "mm", "",
                         20, 2000),
         numberParameter("dpi", "A figure's resolution. Default: 300, or the workspace's", "", "", 20, 4800),
         {.name = "transparent", .type = Type::Flag, .help = "Makes a figure with no background"},
         numberParameter("seconds", "The length of a film. Default: 10, or the workspace's", "", "", 0.01,
                         3600),
         numberParameter("fps", "Its frames a second. Default: 25, or the workspace's", "", "", 0.1, 120),
         numberParameter("orbit", "How far its camera goes round", "degrees", "", -3600, 3600),
         trustParameter(),
         {.name = "output",
          .type = Type::File,
          .help = "The .png, .pdf, .svg, .tif, .mp4 or .gif to write, or FOLDER/ for frames",
          .required = true}},
});

}  // namespace
}  // namespace fluxscope
