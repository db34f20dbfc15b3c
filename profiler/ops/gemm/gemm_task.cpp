#include "ops/gemm/gemm_task.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ops/gemm/gemm_reference.hpp"
#include "peers/peers.hpp"

namespace ck::profiler {
namespace {

GemmSettings with_d_tensors(GemmSettings settings) {
    for (std::size_t i = 0; i < settings.epilogue->ds.size(); ++i) {
        const Spread spread = settings.epilogue->ds[i];
        const Layout layout = spread == Spread::per_element  ? settings.out.layout
                              : spread == Spread::per_column ? Layout::row
                                                             : Layout::col;
        const DataType type = settings.d_type.value_or(settings.epilogue->type_of_d(i, stored_as(settings.out.type)));
        if (i == settings.ds.size()) settings.ds.push_back({type, layout});
        if (i == settings.shape.ds.size()) settings.shape.ds.push_back(default_storage(spread));
    }
    return settings;
}

Signature signature_of(const GemmSettings& settings) {
    Signature signature = gemm_signature(settings.a, settings.b, settings.out, settings.epilogue->functor, settings.ds);
    signature.a_compute = settings.compute.value_or(signature.a_compute);
    signature.b_compute = settings.compute.value_or(signature.b_compute);
    return signature;
}

MatrixView matrix_view(const void* data, Operand operand, const MatrixStorage& storage) {
    const bool row_major = operand.layout == Layout::row;
    const std::int64_t ld = storage.ld.value_or(0);
    return {data, operand.type, storage.batch_stride.value_or(0), row_major ? ld : 1, row_major ? 1 : ld};
}

TensorSpec matrix_spec(std::string name, Operand operand, const MatrixStorage& storage, std::int64_t batch,
                       std::int64_t rows, std::int64_t columns) {
    const MatrixView view = matrix_view(nullptr, operand, storage);
    TensorSpec spec{
        std::move(name), operand.type, {rows, columns}, {view.row_stride, view.column_stride}, storage.alignment};
    if (batch != 1) {
        spec.lengths.insert(spec.lengths.begin(), batch);
        spec.strides.insert(spec.strides.begin(), view.entry_stride);
    }
    return spec;
}

}  // namespace

DataType default_output_type(DataType a, DataType b) {
    const DataType input = size_of(a) >= size_of(b) ? a : b;
    if (input == DataType::i8) return DataType::i32;
    return size_of(input) == 1 ? DataType::bf16 : stored_as(input);
}

GemmTask::GemmTask(GemmSettings settings)
    : settings_(with_d_tensors(settings)), problem_(make_problem(signature_of(settings_), settings_.shape)) {}

std::string GemmTask::line() const { return "gemm " + gemm_flags_of({&settings_, 1}); }

double GemmTask::flop() const {
    const GemmShape& s = shape();
    return 2.0 * double(s.batch) * double(s.m) * double(s.n) * double(s.k);
}

double GemmTask::bytes() const {
    const double m = double(shape().m), n = double(shape().n), k = double(shape().k);
    return double(shape().batch) * (m * k * size_of(settings_.a.type) + k * n * size_of(settings_.b.type) +
                                    m * n * size_of(settings_.out.type));
}

std::vector<TensorSpec> GemmTask::inputs() const {
    const GemmShape& s = shape();
    std::vector<TensorSpec> tensors{matrix_spec("a", settings_.a, s.a, s.batch, s.m, s.k),
                                    matrix_spec("b", settings_.b, s.b, s.batch, s.k, s.n)};
    int unnamed = 0;
    for (std::size_t i = 0; i < s.ds.size(); ++i) {
        const Operand d = settings_.ds[i];
        const bool is_bias = i == 0 && settings_.epilogue->name.starts_with("bias");
        const std::string name = is_bias ? "bias" : fmt::format("d{}", unnamed++);
        if (s.ds[i].ld == 0 && s.ds[i].batch_stride == 0) {
            tensors.push_back({name, d.type, {d.layout == Layout::row ? s.n : s.m}, {1}, s.ds[i].alignment});
        } else {
            tensors.push_back(matrix_spec(name, d, s.ds[i], s.batch, s.m, s.n));
        }
    }
    return tensors;
}

std::vector<TensorSpec> GemmTask::outputs() const {
    return {matrix_spec("c", problem_.signature().out, shape().out, shape().batch, shape().m, shape().n)};
}

Arguments GemmTask::bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    return bind_product(inputs, outputs[0], *settings_.epilogue, settings_.alpha, settings_.beta);
}

void GemmTask::compute_reference(std::span<const TensorView> inputs, double* expected) const {
    const GemmShape& s = shape();
    ReferenceGemm gemm{.batch = s.batch,
                       .m = s.m,
                       .n = s.n,
                       .k = s.k,
                       .a = matrix_view(inputs[0].data, settings_.a, s.a),
                       .b = matrix_view(inputs[1].data, settings_.b, s.b),
                       .ds = {},
                       .formula = settings_.epilogue->formula(settings_.alpha, settings_.beta)};
    for (std::size_t i = 0; i < std::min(s.ds.size(), std::size(gemm.ds)); ++i)
        gemm.ds[i] = matrix_view(inputs[2 + i].data, settings_.ds[i], s.ds[i]);
    gemm.a.rounded_to = gemm.b.rounded_to = settings_.compute.value_or(DataType::f64);
    profiler::compute_reference(gemm, expected);
}

double GemmTask::reference_scratch_bytes() const {
    return 8.0 * double(shape().batch) * double(shape().k) * (double(shape().m) + double(shape().n) + 6);
}

Tolerance GemmTask::tolerance(Fill fill, std::size_t) const {
    return product_tolerance(problem_.signature(), double(shape().k), fill,
                             settings_.epilogue->formula(settings_.alpha, settings_.beta));
}

std::vector<Contender> GemmTask::peers(const Arguments& sample) const {
    return settings_.compute ? std::vector<Contender>{} : vendor_peers(problem_, sample);
}

}  // namespace ck::profiler
