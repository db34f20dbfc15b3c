// Compiles only if our headers take back ROCm's empty __noinline__: the standard library spells an attribute that way.
#include "ck/instances.hpp"

[[__gnu__::__noinline__]] void kept_out_of_line();
