#include "ops/gemm/composed_tasks.hpp"

#include "ck/instances.hpp"
#include "ops/norm/values.hpp"

namespace ck::profiler {
namespace {

/// By default it is the product alone.
class ComposedTask : public Task {
public:
    ComposedTask(std::string line, std::unique_ptr<Task> product)
        : line_(std::move(line)), product_(std::move(product)) {}

    std::string line() const final { return line_; }
    const Problem& problem() const final { return product_->problem(); }
    double flop() const final { return product_->flop(); }
    double bytes() const final { return product_->bytes(); }
    std::vector<TensorSpec> inputs() const override { return product_->inputs(); }
    std::vector<TensorSpec> outputs() const override { return product_->outputs(); }
    void complete_inputs(std::span<const TensorView> inputs) const final { product_->complete_inputs(inputs); }
    Tolerance tolerance(Fill fill, std::size_t output) const override { return product_->tolerance(fill, output); }
    std::vector<Contender> peers(const Arguments&) const final { return {}; }

    double reference_scratch_bytes() const final {
        constexpr int arrays_of_a_formula = 8;
        return product_->reference_scratch_bytes() + arrays_of_a_formula * 8.0 * double(outputs()[0].count());
    }

    /// The scratch memory comes first in the workspace, and the launches take turns with the rest.
    Contender contender_of(const Plan& plan) const final {
        const std::size_t own_bytes = (scratch_bytes() + 255) / 256 * 256;
        std::vector<Plan> others;
        Contender contender = make_contender(plan);
        for (const Problem& other : other_problems())
            contender.workspace_bytes =
                std::max(contender.workspace_bytes, others.emplace_back(pick(other)).workspace_bytes());
        contender.workspace_bytes += own_bytes;
        contender.launch = [this, plan, others, own_bytes](Arguments arguments, hipStream_t stream) {
            void* const scratch = arguments.workspace.data;
            arguments.workspace = {static_cast<std::byte*>(scratch) + own_bytes, arguments.workspace.bytes - own_bytes};
            launch({.product = plan, .others = others, .scratch = scratch, .stream = stream}, arguments);
        };
        return contender;
    }

protected:
    struct Launches {
        const Plan& product;
        const std::vector<Plan>& others;
        void* scratch;
        hipStream_t stream;
    };

    virtual std::vector<Problem> other_problems() const = 0;
    virtual std::size_t scratch_bytes() const { return 0; }
    virtual void launch(const Launches& launches, Arguments& arguments) const = 0;

    const Task& product() const { return *product_; }

    /// The exact product, and the same as the later launches read it.
    Values rounded_product(std::span<const TensorView> inputs, double* exact) const {
        const TensorSpec out = product_->outputs()[0];
        product_->compute_reference(inputs, exact);
        const TensorView flat{.data = exact,
                              .type = DataType::f64,
                              .rank = 1,
                              .count = out.count(),
                              .lengths = {out.count()},
                              .strides = {1}};
        const Tensor rounded(out, 1);
        Values(flat, out.lengths).copy_to(rounded.view());
        return {rounded.view(), out.lengths};
    }

private:
    std::string line_;
    std::unique_ptr<Task> product_;
};

const void*& pointer_of(Arguments& arguments, std::string_view role) {
    return std::ranges::find(arguments.others, role, &RolePointer::role)->data;
}

/// The product lies packed in the scratch memory.
GemmSettings with_packed_output(GemmSettings product) {
    product.shape.out = {};
    return product;
}

class GemmNormTask final : public ComposedTask {
public:
    GemmNormTask(std::string line, const GemmSettings& product, const MatrixStorage& added)
        : ComposedTask(std::move(line), std::make_unique<GemmTask>(with_packed_output(product))),
          type_(product.out.type),
          shape_(layer_norm_shape({product.shape.m, product.shape.n})) {
        shape_.y = {{product.shape.out.ld.value_or(product.shape.n), 1}};
        shape_.residual = TensorStorage{{added.ld.value_or(product.shape.n), 1}};
        shape_.weight = shape_.bias = type_;
        norm_ = make_norm_problem(norm_signature(NormKind::centred, type_), shape_);
    }

    std::vector<TensorSpec> inputs() const override {
        std::vector<TensorSpec> tensors = product().inputs();
        tensors.push_back({"d1", type_, shape_.lengths, shape_.residual->strides});
        for (const char* name : {"gamma", "beta"}) tensors.push_back({name, type_, {shape_.lengths[1]}, {1}});
        return tensors;
    }
    std::vector<TensorSpec> outputs() const override { return {{"h", type_, shape_.lengths, shape_.y.strides}}; }

    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override {
        Arguments arguments = product().bind(inputs.first(addend), outputs);
        arguments.others = {
            {"residual", inputs[addend].data}, {"weight", inputs[gamma].data}, {"bias", inputs[beta].data}};
        return arguments;
    }

    void compute_reference(std::span<const TensorView> inputs, double* expected) const override {
        if (problem().empty()) return;
        const Sizes row{1, shape_.lengths[1]};
        const auto average = [&](const Values& values) { return values.folded(Step::add, {1}) / double(row[1]); };
        const Values x = rounded_product(inputs.first(addend), expected) + Values(inputs[addend], shape_.lengths);
        const Values centred = x - average(x);
        const Values normalised = centred * (average(centred * centred) + Constants{}.epsilon).with(Step::power, -0.5);
        (normalised * Values(inputs[gamma], row) + Values(inputs[beta], row)).copy_to(expected);
    }

    /// A sum may round the other way, and the largest in a row are several deviations from its mean.
    Tolerance tolerance(Fill fill, std::size_t) const override {
        return {.absolute = 0x1p-7 * fill_bound(fill, type_)};
    }

private:
    /// Among the inputs.
    static constexpr std::size_t addend = 3, gamma = 4, beta = 5;

    std::vector<Problem> other_problems() const override { return {*norm_}; }
    std::size_t scratch_bytes() const override { return product().outputs()[0].span_bytes(); }

    void launch(const Launches& launches, Arguments& arguments) const override {
        void* const out = std::exchange(arguments.out, launches.scratch);
        launches.product.launch(arguments, launches.stream);
        launches.others[0].launch(
            {.a = launches.scratch, .out = out, .workspace = arguments.workspace, .others = arguments.others},
            launches.stream);
    }

    DataType type_;
    NormShape shape_;
    std::optional<Problem> norm_;
};

class GemmMeansTask final : public ComposedTask {
public:
    GemmMeansTask(std::string line, const GemmSettings& product)
        : ComposedTask(std::move(line), std::make_unique<GemmTask>(product)) {}

    std::vector<TensorSpec> outputs() const override {
        std::vector<TensorSpec> tensors = product().outputs();
        for (const char* name : {"mean", "mean_square"}) tensors.push_back({name, DataType::f32, {shape().m}, {1}});
        return tensors;
    }

    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override {
        Arguments arguments = product().bind(inputs, outputs);
        arguments.others = {{"mean", outputs[1].data}, {"mean_square", outputs[2].data}};
        return arguments;
    }

    void compute_reference(std::span<const TensorView> inputs, double* expected) const override {
        if (shape().m == 0) return;
        const Values c = rounded_product(inputs, expected);
        const auto average = [&](const Values& values) { return values.folded(Step::add, {1}) / double(shape().n); };
        average(c * c).copy_to(average(c).copy_to(expected + shape().m * shape().n));
    }

    /// A sum may round the other way, by a unit of f16 at the size of a large one.
    Tolerance tolerance(Fill fill, std::size_t output) const override {
        if (output == 0) return product().tolerance(fill, output);
        return {.absolute = fill == Fill::uniform ? 0x1p-10 * std::sqrt(double(shape().k) + 4) : 0x1p-16,
                .relative = fill == Fill::uniform ? 0x1p-9 : 0x1p-16};
    }

private:
    const GemmShape& shape() const { return gemm_shape(problem()); }

    /// There is no sum of squares, so its root is squared.
    std::vector<Problem> other_problems() const override {
        const TensorSpec c = outputs()[0];
        const auto reduction = [&](const char* name) {
            return make_reduce_problem(reduce_signature(name, c.type, DataType::f32),
                                       {.lengths = c.lengths, .axes = {1}, .in = {c.strides}});
        };
        return {reduction("mean"), reduction("norm2"),
                make_elementwise_problem(elementwise_signature("multiply", DataType::f32), {.lengths = {shape().m}})};
    }

    void launch(const Launches& launches, Arguments& arguments) const override {
        void* const mean = const_cast<void*>(pointer_of(arguments, "mean"));
        void* const square = const_cast<void*>(pointer_of(arguments, "mean_square"));
        const Constants by_length{.alpha = 1 / double(shape().n)};
        launches.product.launch(arguments, launches.stream);
        launches.others[0].launch({.a = arguments.out, .out = mean, .workspace = arguments.workspace}, launches.stream);
        launches.others[1].launch({.a = arguments.out, .out = square, .workspace = arguments.workspace},
                                  launches.stream);
        launches.others[2].launch({.a = square, .b = square, .out = square, .epilogue = by_length}, launches.stream);
    }
};

class SharedScalesTask final : public ComposedTask {
public:
    SharedScalesTask(std::string line, std::unique_ptr<Task> linear)
        : ComposedTask(std::move(line), std::move(linear)) {
        const std::vector<TensorSpec> tensors = product().inputs();
        input_ = std::ranges::find(tensors, role, &TensorSpec::name) - tensors.begin();
        blocks_ = (tensors[input_].lengths[0] + rows_of_a_block - 1) / rows_of_a_block;
        depth_ = tensors[input_].lengths[1];
    }

    std::vector<TensorSpec> inputs() const override {
        std::vector<TensorSpec> tensors = product().inputs();
        tensors[input_].lengths[0] = blocks_;
        return tensors;
    }

    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override {
        return product().bind(inputs, outputs);
    }

    void compute_reference(std::span<const TensorView> inputs, double* expected) const override {
        if (problem().empty()) return;
        const Tensor by_row({role, DataType::f32, {blocks_ * rows_of_a_block, depth_}, {depth_, 1}}, 1);
        copy_tensor({.data = inputs[input_].data,
                     .rank = 3,
                     .count = by_row.spec().count(),
                     .lengths = {blocks_, rows_of_a_block, depth_},
                     .strides = {depth_, 0, 1}},
                    by_row.view());
        std::vector<TensorView> repeated(inputs.begin(), inputs.end());
        repeated[input_] = by_row.view();
        product().compute_reference(repeated, expected);
    }

private:
    static constexpr const char* role = "a_scales";
    static constexpr std::int64_t rows_of_a_block = 128;

    std::vector<Problem> other_problems() const override {
        return {make_permute_problem(permute_signature(DataType::f32),
                                     {.lengths = {blocks_, rows_of_a_block, depth_}, .in = {{depth_, 0, 1}}})};
    }
    std::size_t scratch_bytes() const override { return blocks_ * rows_of_a_block * depth_ * sizeof(float); }

    void launch(const Launches& launches, Arguments& arguments) const override {
        const void* const shared = std::exchange(pointer_of(arguments, role), launches.scratch);
        launches.others[0].launch({.a = shared, .out = launches.scratch, .workspace = arguments.workspace},
                                  launches.stream);
        launches.product.launch(arguments, launches.stream);
    }

    std::size_t input_;
    std::int64_t blocks_, depth_;
};

}  // namespace

std::unique_ptr<Task> make_gemm_norm_task(std::string line, const GemmSettings& product, const MatrixStorage& addend) {
    return std::make_unique<GemmNormTask>(std::move(line), product, addend);
}

std::unique_ptr<Task> make_gemm_means_task(std::string line, const GemmSettings& product) {
    return std::make_unique<GemmMeansTask>(std::move(line), product);
}

std::unique_ptr<Task> make_shared_scales_task(std::string line, std::unique_ptr<Task> product) {
    return std::make_unique<SharedScalesTask>(std::move(line), std::move(product));
}

}  // namespace ck::profiler
