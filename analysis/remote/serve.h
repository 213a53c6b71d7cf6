// `fluxscope serve`: the far side of an ssh:// source. It talks over standard input and output only.
#pragma once

namespace fluxscope {

// Ends the process when standard input ends.
[[noreturn]] void serve(int threads);

}  // namespace fluxscope
