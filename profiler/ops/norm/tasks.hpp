#pragma once

#include "ops/norm/role_task.hpp"

namespace ck::profiler {

class NormTask final : public RoleTask {
public:
    NormTask(const Signature& signature, const NormShape& shape, const Constants& constants = {});

    std::string line() const override;
    void complete_inputs(std::span<const TensorView> inputs) const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

private:
    Named reference(const Named& inputs) const override;
    Named forward(const Named& inputs) const;
    Named backward(const Named& inputs) const;

    NormShape given_;
};

/// The small tensors of a norm, by their names in --with.
inline constexpr std::pair<std::string_view, std::optional<DataType> NormShape::*> small_norm_tensors[] = {
    {"weight", &NormShape::weight},
    {"bias", &NormShape::bias},
    {"mean", &NormShape::mean},
    {"inverse_deviation", &NormShape::inverse_deviation},
    {"running", &NormShape::running},
    {"weight_gradient", &NormShape::weight_gradient},
    {"bias_gradient", &NormShape::bias_gradient}};

class SoftmaxTask final : public RoleTask {
public:
    SoftmaxTask(const Signature& signature, const SoftmaxShape& shape, const Constants& constants = {});

    std::string line() const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

private:
    Named reference(const Named& inputs) const override;

    SoftmaxShape given_;
};

class ReduceTask final : public RoleTask {
public:
    ReduceTask(const Signature& signature, const ReduceShape& shape, const Constants& constants = {});

    std::string line() const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

private:
    Named reference(const Named& inputs) const override;

    ReduceShape given_;
};

class ElementwiseTask final : public RoleTask {
public:
    ElementwiseTask(const Signature& signature, const ElementwiseShape& shape, const Constants& constants = {});

    std::string line() const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

private:
    Named reference(const Named& inputs) const override;

    ElementwiseShape given_;
};

}  // namespace ck::profiler
