// A contraction as the rest of this folder sees it.
#pragma once

#include <mutex>

#include "ck/instances/contraction.hpp"
#include "ops/contraction/route.hpp"

namespace ck::detail::contraction {

struct Geometry : ProblemData {
    ContractionShape shape;
    Axes batch, m, n, k;

    /// They are found when first asked for, which a remembered pick never does.
    const Routes& routes() const {
        std::call_once(has_routes_, [this] { routes_ = find_routes(*this); });
        return routes_;
    }

private:
    mutable std::once_flag has_routes_;
    mutable Routes routes_;
};

}  // namespace ck::detail::contraction
