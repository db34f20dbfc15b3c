// What a signature of this folder asks for, and the steps that all its problems share.
#pragma once

#include "ops/norm/geometry.hpp"

namespace ck::detail::norm {

struct Operation {
    Kind kind = Kind::normalise;
    /// Its flags and its activation.
    Context context;
    Function function = Function::copy;
    int inputs = 1;
};

/// Throws an Error that names what is wrong with the signature.
Operation operation_of(const Signature& signature);

/// The inputs of an elementwise function.
int inputs_of(const FunctorName& function);

/// Throws unless `type` is that of x, or f32 where that is a narrower float.
void require_own_or_wide(DataType type, DataType x, const char* name);

void require_rank(const Sizes& lengths);

/// Makes them ascending, and none negative. Throws if one is out of range or comes twice.
void settle_axes(Sizes& axes, const Sizes& lengths, const char* name);

/// Drops those of length 1, sorts the others by their steps in `leader`, and merges neighbours.
std::vector<RowAxis> simplified(std::vector<RowAxis> axes, int leader);

}  // namespace ck::detail::norm
