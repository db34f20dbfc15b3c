#pragma once

namespace ck {

enum class ReduceTensorOp { ADD, MUL, MIN, MAX, AMAX, AVG, NORM1, NORM2 };

}  // namespace ck
