// The registry API: describe a problem, find the instances that accept it, pick one and launch it.
#pragma once

#include "ck/instances/arguments.hpp"
#include "ck/instances/conv.hpp"
#include "ck/instances/device.hpp"
#include "ck/instances/device_buffer.hpp"
#include "ck/instances/error.hpp"
#include "ck/instances/gemm.hpp"
#include "ck/instances/instance.hpp"
#include "ck/instances/launch_timer.hpp"
#include "ck/instances/permute.hpp"
#include "ck/instances/plan.hpp"
#include "ck/instances/pool.hpp"
#include "ck/instances/problem.hpp"
#include "ck/instances/registry.hpp"
#include "ck/instances/search.hpp"
#include "ck/instances/signature.hpp"
#include "ck/instances/unfold.hpp"
