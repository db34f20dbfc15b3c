#pragma once

#include "ck/instances/scalars.hpp"
