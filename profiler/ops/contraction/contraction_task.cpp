#include "ops/contraction/contraction_task.hpp"

#include <numeric>

#include "cli/epilogue_flags.hpp"
#include "ops/gemm/gemm_reference.hpp"
#include "ops/gemm/gemm_task.hpp"
#include "peers/plain_gemm.hpp"

namespace ck::profiler {
namespace {

ContractionSettings with_contraction_ds(ContractionSettings settings) {
    ContractionShape& shape = settings.shape;
    const std::vector<Spread>& spreads = settings.epilogue->ds;
    shape.ds.resize(spreads.size());
    for (std::size_t i = 0; i < spreads.size(); ++i) {
        if (i == settings.ds.size()) settings.ds.push_back(settings.epilogue->type_of_d(i, stored_as(settings.out)));
        if (!shape.ds[i].strides.empty() || spreads[i] == Spread::per_element) continue;
        const std::size_t first_m = shape.batch.size(), first_n = first_m + shape.m.size();
        shape.ds[i].strides = strides_in_order(lengths_with(shape.batch, shape.m, shape.n),
                                               spreads[i] == Spread::per_row ? numbers_from(first_m, shape.m.size())
                                                                             : numbers_from(first_n, shape.n.size()));
    }
    return settings;
}

Problem contraction_of(const ContractionSettings& settings) {
    Signature signature =
        contraction_signature(settings.a, settings.b, settings.out, settings.epilogue->functor, settings.ds);
    signature.a_compute = settings.compute.value_or(signature.a_compute);
    signature.b_compute = settings.compute.value_or(signature.b_compute);
    return make_contraction_problem(signature, settings.shape);
}

/// A scalar gets one axis.
TensorSpec contraction_spec(std::string name, DataType type, const Sizes& lengths, const TensorStorage& storage) {
    if (lengths.empty()) return {std::move(name), type, {1}, {1}, storage.alignment};
    return {std::move(name), type, lengths, storage.strides, storage.alignment};
}

}  // namespace

Sizes lengths_with(Sizes batch, const Sizes& first, const Sizes& second) {
    for (const Sizes* side : {&first, &second}) batch.insert(batch.end(), side->begin(), side->end());
    return batch;
}

Sizes strides_in_order(const Sizes& lengths, const Sizes& order) {
    Sizes strides(lengths.size());
    std::int64_t stride = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
        strides[*axis] = stride;
        if (__builtin_mul_overflow(stride, lengths[*axis], &stride)) invalid("the tensor is too large");
    }
    return strides;
}

Sizes numbers_from(std::size_t first, std::size_t count) {
    Sizes numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

ContractionTask::ContractionTask(ContractionSettings settings)
    : settings_(with_contraction_ds(std::move(settings))), problem_(contraction_of(settings_)) {}

std::string ContractionTask::line() const {
    const ContractionShape& given = settings_.shape;
    const Epilogue& epilogue = *settings_.epilogue;
    std::string text = fmt::format("contraction --dtype {}", flag_value(settings_.a)) +
                       sizes_flag("batch", given.batch) + sizes_flag("m", given.m) + sizes_flag("n", given.n) +
                       sizes_flag("k", given.k) + sizes_flag("a-strides", given.a.strides) +
                       sizes_flag("b-strides", given.b.strides) + sizes_flag("c-strides", given.out.strides);
    for (std::size_t i = 0; i < given.ds.size(); ++i)
        text += sizes_flag(fmt::format("d{}-strides", i), given.ds[i].strides);
    const auto add = [&](std::string_view flag, const auto& value) { text += fmt::format(" --{} {}", flag, value); };
    if (settings_.b != settings_.a) add("b-dtype", flag_value(settings_.b));
    if (stored_as(settings_.out) != default_output_type(settings_.a, settings_.b))
        add("out-dtype", flag_value(settings_.out));
    if (settings_.compute) add("compute-dtype", flag_value(*settings_.compute));
    if (epilogue.name != "none") add("epilogue", epilogue.name);
    if (takes_alpha(epilogue) && settings_.alpha != 1) add("alpha", settings_.alpha);
    if (takes_beta(epilogue) && settings_.beta != 1) add("beta", settings_.beta);
    return text;
}

GemmShape ContractionTask::flat_shape() const {
    // Only an empty problem can have a side whose lengths overflow.
    if (problem_.empty()) return {};
    const auto count = [](const Sizes& lengths) { return TensorSpec{"", DataType::f32, lengths, {}}.count(); };
    return {.m = count(shape().m), .n = count(shape().n), .k = count(shape().k), .batch = count(shape().batch)};
}

double ContractionTask::flop() const {
    const GemmShape flat = flat_shape();
    return 2.0 * double(flat.batch) * double(flat.m) * double(flat.n) * double(flat.k);
}

double ContractionTask::bytes() const {
    double total = 0;
    for (const TensorSpec& tensor : {inputs()[0], inputs()[1], outputs()[0]})
        total += double(tensor.count()) * size_of(tensor.type);
    return total;
}

std::vector<TensorSpec> ContractionTask::inputs() const {
    const ContractionShape& own = shape();
    std::vector<TensorSpec> tensors{contraction_spec("a", settings_.a, lengths_with(own.batch, own.m, own.k), own.a),
                                    contraction_spec("b", settings_.b, lengths_with(own.batch, own.n, own.k), own.b)};
    for (std::size_t i = 0; i < own.ds.size(); ++i) {
        tensors.push_back(
            contraction_spec(fmt::format("d{}", i), settings_.ds[i], lengths_with(own.batch, own.m, own.n), own.ds[i]));
    }
    return tensors;
}

std::vector<TensorSpec> ContractionTask::outputs() const {
    const ContractionShape& own = shape();
    return {contraction_spec("c", stored_as(settings_.out), lengths_with(own.batch, own.m, own.n), own.out)};
}

Arguments ContractionTask::bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    return bind_product(inputs, outputs[0], *settings_.epilogue, settings_.alpha, settings_.beta);
}

void ContractionTask::complete_inputs(std::span<const TensorView> inputs) const {
    complete_product(inputs, *settings_.epilogue, double(flat_shape().k));
}

// In C order, every tensor is a batch of packed matrices.
void ContractionTask::compute_reference(std::span<const TensorView> inputs, double* expected) const {
    const GemmShape flat = flat_shape();
    std::vector<DeviceBuffer> dense;
    const auto widened = [&](const TensorView& tensor, std::int64_t rows, std::int64_t columns) {
        auto* const values = static_cast<double*>(dense.emplace_back(tensor.count * sizeof(double)).data());
        widen_tensor(tensor, values);
        return MatrixView{values, DataType::f64, rows * columns, columns, 1};
    };
    ReferenceGemm gemm{.batch = flat.batch,
                       .m = flat.m,
                       .n = flat.n,
                       .k = flat.k,
                       .a = widened(inputs[0], flat.m, flat.k),
                       .b = widened(inputs[1], flat.n, flat.k),
                       .ds = {},
                       .formula = settings_.epilogue->formula(settings_.alpha, settings_.beta)};
    std::swap(gemm.b.row_stride, gemm.b.column_stride);
    gemm.a.rounded_to = gemm.b.rounded_to = settings_.compute.value_or(DataType::f64);
    for (std::size_t i = 2; i < inputs.size(); ++i) gemm.ds[i - 2] = widened(inputs[i], flat.m, flat.n);
    profiler::compute_reference(gemm, expected);
}

double ContractionTask::reference_scratch_bytes() const {
    const GemmShape flat = flat_shape();
    const double m = double(flat.m), n = double(flat.n);
    return 8.0 * double(flat.batch) * (2 * double(flat.k) * (m + n + 3) + double(settings_.ds.size()) * m * n);
}

Tolerance ContractionTask::tolerance(Fill fill, std::size_t) const {
    return product_tolerance(problem_.signature(), double(flat_shape().k), fill,
                             settings_.epilogue->formula(settings_.alpha, settings_.beta));
}

std::vector<Contender> ContractionTask::peers(const Arguments&) const {
    if (settings_.compute || settings_.a != settings_.b) return {};
    return plain_gemm_peers(settings_.a, settings_.out, flat_shape());
}

}  // namespace ck::profiler
