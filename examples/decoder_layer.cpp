// A Llama-style decoder layer from this library's operators alone. Its prompts follow one another in one matrix, and
// their lengths lie on the device, so one graph serves any that fit. The CPU has no graphs, and launches it again.
#include <ck/instances.hpp>
#include <iostream>

#include "decoder_reference.hpp"
#include "device_vector.hpp"

namespace decoder {

constexpr ck::DataType f16 = ck::DataType::f16;

ck::DeviceBuffer halves(std::int64_t count) { return ck::DeviceBuffer(count * sizeof(ck::half_t)); }

template <class T>
void overwrite(const ck::DeviceBuffer& buffer, const std::vector<T>& values) {
    ck::throw_on_failure(hipMemcpy(buffer.data(), values.data(), buffer.size(), hipMemcpyHostToDevice), "uploading");
}

class Layer {
public:
    /// What a caller fills in before a launch, and its result.
    ck::DeviceBuffer x = halves(tokens * hidden), cosines = halves(tokens * head_dim / 2),
                     sines = halves(tokens * head_dim / 2);
    ck::DeviceBuffer starts{(prompts + 1) * sizeof(int)}, y = halves(tokens * hidden);

    explicit Layer(const Weights& weights) {
        void *const normed = keep(halves(tokens * hidden)), *const mixed = keep(halves(tokens * hidden));
        void *const attended = keep(halves(tokens * heads * head_dim)), *const gated = keep(halves(tokens * inner));
        auto* const qkv = static_cast<ck::half_t*>(keep(halves(tokens * qkv_columns)));

        add_norm(x.data(), weights.first_norm, normed);
        add_linear(normed, weights.qkv, qkv, {tokens, qkv_columns, hidden});
        add_rotation(qkv);
        add_attention(qkv, attended);
        add_linear(attended, weights.out, mixed, {tokens, hidden, heads * head_dim});
        add_norm(mixed, weights.second_norm, normed, x.data(), y.data());
        add_linear(normed, weights.up, gated, {tokens, 2 * inner, hidden}, "silu");
        add_linear(gated, weights.down, mixed, {tokens, hidden, inner});
        add(ck::make_elementwise_problem(ck::elementwise_signature("add", f16), {{tokens, hidden}}),
            {y.data(), mixed, {}, y.data()});
    }

    void launch(hipStream_t stream) const {
        for (const auto& [plan, arguments] : steps_) plan.launch(arguments, stream);
    }

private:
    void* keep(ck::DeviceBuffer buffer) { return buffers_.emplace_back(std::move(buffer)).data(); }

    void add(const ck::Problem& problem, ck::Arguments arguments) {
        const ck::Plan plan = ck::pick(problem);
        arguments.workspace = {keep(ck::DeviceBuffer(plan.workspace_bytes())), plan.workspace_bytes()};
        steps_.emplace_back(plan, std::move(arguments));
    }

    /// With a residual, that is added first, and the sum is kept too.
    void add_norm(const void* from, const Halves& weight, void* to, const void* residual = nullptr,
                  void* sum = nullptr) {
        ck::NormShape shape = ck::layer_norm_shape({tokens, hidden});
        shape.weight = f16;
        ck::Arguments arguments{from, nullptr, {}, to};
        arguments.others = {{"weight", keep(upload(weight))}};
        if (residual != nullptr) {
            shape.residual.emplace();
            shape.has_sum = true;
            arguments.others.insert(arguments.others.end(), {{"residual", residual}, {"sum", sum}});
        }
        add(ck::make_norm_problem(ck::norm_signature(ck::NormKind::rms, f16), shape), arguments);
    }

    void add_linear(const void* from, const Halves& weights, void* to, const ck::LinearShape& shape,
                    ck::FunctorName gate = {}) {
        add(ck::make_linear_problem(ck::linear_signature(f16, f16, f16, gate), shape),
            {from, keep(upload(weights)), {}, to});
    }

    /// The heads of q and k are neighbours, so one launch turns both where they lie.
    void add_rotation(void* qkv) {
        const ck::TensorStorage in_rows{{qkv_columns, head_dim, 1}}, angles{{head_dim / 2, 0, 1}};
        add(ck::make_elementwise_problem(ck::elementwise_signature("rotate_halves", f16),
                                         {{tokens, heads + kv_heads, head_dim}, in_rows, angles, angles, in_rows}),
            {qkv, cosines.data(), {sines.data()}, qkv});
    }

    void add_attention(const ck::half_t* qkv, void* to) {
        ck::AttentionShape shape{prompts, heads, kv_heads, tokens, tokens, head_dim};
        shape.is_causal = true;
        shape.q_rows = shape.kv_rows = tokens;
        shape.q.strides = shape.k.strides = shape.v.strides = {0, head_dim, qkv_columns, 1};
        shape.out.strides = {0, head_dim, heads * head_dim, 1};
        ck::Arguments arguments{qkv, qkv + heads * head_dim, {}, to};
        arguments.others = {
            {"v", qkv + (heads + kv_heads) * head_dim}, {"q_starts", starts.data()}, {"kv_starts", starts.data()}};
        add(ck::make_attention_problem(ck::attention_signature(f16), shape), arguments);
    }

    std::vector<ck::DeviceBuffer> buffers_;
    std::vector<std::pair<ck::Plan, ck::Arguments>> steps_;
};

}  // namespace decoder

int main() try {
    using namespace decoder;
    const Weights weights;
    const Layer layer(weights);
    hipStream_t stream = nullptr;
    ck::throw_on_failure(hipStreamCreate(&stream), "making a stream");
#if CK_BACKEND_CPU
    const auto replay = [&] { layer.launch(stream); };
#else
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    ck::throw_on_failure(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal), "starting a capture");
    layer.launch(stream);
    ck::throw_on_failure(hipStreamEndCapture(stream, &graph), "ending the capture");
    ck::throw_on_failure(hipGraphInstantiateWithFlags(&executable, graph, 0), "making the graph");
    const auto replay = [&] { ck::throw_on_failure(hipGraphLaunch(executable, stream), "replaying the graph"); };
#endif

    int wrong = 0;
    for (const std::vector<int>& starts : {std::vector<int>{0, 70, 71, tokens}, {0, 0, 9, tokens}}) {
        const Input input(starts);
        overwrite(layer.x, input.x);
        overwrite(layer.cosines, input.cosines);
        overwrite(layer.sines, input.sines);
        overwrite(layer.starts, starts);
        replay();
        ck::throw_on_failure(hipStreamSynchronize(stream), "running the layer");
        const Matrix got = widened(download<ck::half_t>(layer.y)), expected = reference_layer(weights, input);
        for (std::size_t i = 0; i < got.size(); ++i) wrong += std::abs(got[i] - expected[i]) < 0.02 ? 0 : 1;
    }
    std::cout << wrong << " of " << 2 * tokens * hidden << " elements are wrong\n";
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
