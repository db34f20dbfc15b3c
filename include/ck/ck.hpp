#pragma once

#include <hip/hip_fp16.h>

#include "ck/hip_runtime.hpp"

// Programs written for Composable Kernel rely on getting these with it.
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "ck/config.hpp"
#include "ck/utility/number.hpp"
#include "ck/utility/sequence.hpp"
