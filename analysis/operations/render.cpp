// The declaration of `render`. It draws, so the second executable runs it.
#include "analysis/operation/parameters.h"

namespace fluxscope {
namespace {

const Registration registration({
    .name = "render",
    .summary = "A picture of a source or a workspace, with no window",
    .parameters =
        {variableParameter(),
         timeParameter("the first step, or the workspace's"),
         depthParameter(),
         {.name = "view",
          .type = Parameter::Type::Choice,
          .help = "How to show it. Default: what suits the variable, or the workspace's view",
          .choices = {"map", "globe", "volume"}},
         {.name = "theme",
          .type = Parameter::Type::Choice,
          .help = "The background. Default: dark, or the workspace's",
          .choices = {"dark", "light"}},
         {.name = "size",
          .type = Parameter::Type::Size,
          .help = "The size of the picture",
          .fallback = "1280x720",
          .unit = "pixels"},
         {.name = "output", .type = Parameter::Type::File, .help = "The picture to write", .required = true}},
});

}  // namespace
}  // namespace fluxscope
