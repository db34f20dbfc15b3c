// HIP's name for the host part alone, which is all that this subset has.
#pragma once

#include "hip/hip_runtime.h"
