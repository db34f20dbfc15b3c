// Which epilogues are fusions, and the steps that kernels take for them. Many functors are fusions under another name.
#pragma once

#include "ck/instances/problem.hpp"

namespace ck::detail {

struct FusionTensor {
    const char* role;
    bool has_rows, has_columns;  // along which its values differ
    bool multiplies;
};

struct Fusion {
    SmallList<const FusionTensor*, max_d_tensors> tensors;
    int activation = 0;  // see with_activation
};

/// Nothing if the name is not a fusion's.
std::optional<Fusion> fusion_named(const FunctorName& name);

/// True for the functors that are fusions under another name.
bool is_fusion_functor(std::string_view name);

/// With default values. Nothing if the signature's epilogue is no fusion, or its Ds do not suit one.
std::optional<FusedSteps> steps_of(const Signature& signature);

/// The signature without its epilogue, if that is a fusion.
std::optional<Signature> unfused(const Signature& signature);

/// The problem's steps with the values of a launch. Throws an Error if those are for another epilogue, or are missing.
FusedSteps steps_with(const ProblemData& problem, const FunctorValue& values);

/// The library's functors have only floats. Empty for any other name.
std::vector<std::string_view> members_of(const FunctorName& functor);

/// Sets a member of FusionValues. False if it has none of that name.
bool set_member(FusionValues& values, std::string_view name, float value);

/// For suggestions: `plain` under each functor that is a fusion, and under each activation with and without a bias.
std::vector<Signature> usual_fusions(const Signature& plain);

/// A fusion and a functor that do the same work share their winners, under the functor's name.
FunctorName tuning_name(const FunctorName& epilogue);

}  // namespace ck::detail
