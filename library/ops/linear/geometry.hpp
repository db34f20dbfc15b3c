// The problems of this folder, as its kernel families see them.
#pragma once

#include <algorithm>

#include "ck/instances/moe.hpp"
#include "ck/instances/pack.hpp"
#include "ck/instances/quantise.hpp"
#include "ck/kernel/linear/packing.hpp"
#include "ck/kernel/linear/steps.hpp"
#include "core/pointers.hpp"

namespace ck::detail::linear {

/// A linear problem, or a layer of experts.
struct LayerGeometry : ProblemData {
    LinearShape linear;
    MoeShape moe;
    /// Without pointers. A layer of experts has two.
    std::vector<Product> products;

    bool is_moe() const { return signature.op == Operator::moe; }
    DataType weight_type() const { return signature.b[0].type; }
    Kind kind() const { return kind_of(signature.a_compute, weight_type()); }
};

struct PackGeometry : ProblemData {
    PackShape shape;
    Packing packing;
};

struct QuantiseGeometry : ProblemData {
    QuantiseShape shape;
    Quantisation quantisation{};
};

inline const LayerGeometry& layer_of(const Request& request) {
    return static_cast<const LayerGeometry&>(request.problem);
}

CK_API Packing bind_packing(const Request& request, const Arguments& arguments);
CK_API Quantisation bind_quantisation(const Request& request, const Arguments& arguments);

}  // namespace ck::detail::linear
