// The declaration of `publish`. It draws, so the second executable runs it.
#include "analysis/operation/parameters.h"

namespace fluxscope {
namespace {

const Registration registration({
    .name = "publish",
    .summary =
        "A static web page with maps of a source or a workspace, a time slider, and the series at a click",
    .parameters =
        {withHelp(variableParameter(),
                  "The variables, with commas between them. Default: the leading one, or a workspace's maps "
                  "and layers"),
         timeParameter(),
         depthParameter(),
         withHelp(regionParameter(), "The part of the grid to publish. Default: all of it"),
         {.name = "title",
          .help = "The page's heading. Default: the source's title, or a workspace's caption"},
         {.name = "cells",
          .type = Parameter::Type::Integer,
          .help = "The most cells along a side of a map",
          .fallback = "720",
          .least = 16,
          .most = 4096},
         trustParameter(),
         {.name = "output", .type = Parameter::Type::File, .help = "The folder to write", .required = true}},
});

}  // namespace
}  // namespace fluxscope
