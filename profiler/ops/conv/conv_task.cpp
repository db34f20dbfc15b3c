#include "ops/conv/conv_task.hpp"

#include <numeric>

#include "cli/words.hpp"
#include "ops/conv/conv_reference.hpp"
#include "peers/peers.hpp"

namespace ck::profiler {
namespace {

/// The names of A, B and the result.
std::string_view roles_of(Operator op) {
    return op == Operator::conv_fwd ? "xwy" : op == Operator::conv_bwd_data ? "ywx" : "yxw";
}

/// In the order of the library's strides.
Sizes lengths_of(const ConvShape& shape, char role) {
    Sizes lengths{shape.groups, role == 'w' ? shape.k : shape.n, role == 'y' ? shape.k : shape.c};
    const Sizes& spatial = role == 'x' ? shape.input : role == 'w' ? shape.filter.lengths : shape.output;
    lengths.insert(lengths.end(), spatial.begin(), spatial.end());
    return lengths;
}

template <class Shape>
auto& storage_of(Shape& shape, char role) {
    return role == 'x' ? shape.x : role == 'w' ? shape.w : shape.y;
}

/// `order` has the axes from the slowest to the fastest, with s for all the spatial ones.
Sizes packed_strides(const Sizes& lengths, std::string_view order) {
    Sizes strides(lengths.size());
    std::int64_t stride = 1;
    for (std::size_t place = order.size(); place-- > 0;) {
        const std::size_t first = std::string_view("gncs").find(order[place]);
        for (std::size_t axis = first < 3 ? first + 1 : lengths.size(); axis-- > first;)
            strides[axis] = std::exchange(stride, stride * lengths[axis]);
    }
    return strides;
}

Problem problem_of(const ConvSettings& settings) {
    const Epilogue& epilogue = *settings.epilogue;
    Signature signature = conv_signature(settings.op, settings.a, settings.b, settings.out, epilogue.functor);
    signature.a_compute = settings.a_compute.value_or(signature.a_compute);
    signature.b_compute = settings.b_compute.value_or(signature.b_compute);
    for (std::size_t i = 0; i < epilogue.ds.size(); ++i)
        signature.ds.push_back({settings.d_type.value_or(epilogue.type_of_d(i, signature.out.type)), Layout::strided});

    ConvShape shape = settings.shape;
    const ConvShape validated = conv_shape(make_conv_problem(signature, shape));
    constexpr std::string_view image_orders[] = {"nsgc", "gnsc", "ngcs", "ngcs"};
    const auto packed = [&](char role) {
        const std::string_view filter_order = settings.layout == ConvLayout::nchw ? "gncs" : "gnsc";
        return packed_strides(lengths_of(validated, role),
                              role == 'w' ? filter_order : image_orders[static_cast<int>(settings.layout)]);
    };
    for (const char role : roles_of(settings.op)) {
        if (Sizes& strides = storage_of(shape, role).strides; strides.empty()) strides = packed(role);
    }
    const char result = roles_of(settings.op)[2];
    for (std::size_t i = shape.ds.size(); i < epilogue.ds.size(); ++i) {
        TensorStorage& d = shape.ds.emplace_back(packed(result));
        if (epilogue.ds[i] == Spread::per_element) continue;
        if (epilogue.ds[i] == Spread::per_row) {
            Sizes pixels = lengths_of(validated, result);
            pixels[0] = pixels[2] = 1;
            d.strides = packed_strides(pixels, "gncs");
            d.strides[0] = d.strides[2] = 0;
            continue;
        }
        std::ranges::fill(d.strides, 0);
        d.strides[0] = lengths_of(validated, result)[2];
        d.strides[2] = 1;
    }
    return make_conv_problem(signature, shape);
}

/// Images have N first, so that in C order the channels of all groups are one axis.
TensorSpec spec_of(std::string name, DataType type, const ConvShape& shape, char role, const TensorStorage& storage) {
    TensorSpec spec{std::move(name), type, lengths_of(shape, role), storage.strides, storage.alignment};
    if (role != 'w') {
        std::swap(spec.lengths[0], spec.lengths[1]);
        std::swap(spec.strides[0], spec.strides[1]);
    }
    spec.saved_lengths = spec.lengths;
    const auto group = spec.saved_lengths.begin() + (role == 'w' ? 0 : 1);
    *spec.saved_lengths.erase(group) *= shape.groups;
    return spec;
}

double product(const Sizes& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), 1.0,
                           [](double all, std::int64_t one) { return all * double(one); });
}

}  // namespace

ConvTask::ConvTask(ConvSettings settings) : settings_(std::move(settings)), problem_(problem_of(settings_)) {}

std::string ConvTask::line() const { return conv_line_of(settings_, conv_shape(problem_)); }

double ConvTask::flop() const {
    const ConvShape& shape = conv_shape(problem_);
    return 2 * product(lengths_of(shape, 'y')) * double(shape.c) * product(shape.filter.lengths);
}

double ConvTask::bytes() const {
    const auto bytes_of = [&](int index, DataType type) {
        return product(lengths_of(conv_shape(problem_), roles_of(settings_.op)[index])) * size_of(type);
    };
    return bytes_of(0, settings_.a) + bytes_of(1, settings_.b) + bytes_of(2, settings_.out);
}

std::vector<TensorSpec> ConvTask::inputs() const {
    const Signature& signature = problem_.signature();
    const ConvShape& shape = conv_shape(problem_);
    const std::string_view roles = roles_of(settings_.op);
    std::vector<TensorSpec> tensors{spec_of({roles[0]}, settings_.a, shape, roles[0], storage_of(shape, roles[0])),
                                    spec_of({roles[1]}, settings_.b, shape, roles[1], storage_of(shape, roles[1]))};
    int unnamed = 0;
    for (std::size_t i = 0; i < shape.ds.size(); ++i) {
        if (i == 0 && settings_.epilogue->name.starts_with("bias") && settings_.shape.ds.empty()) {
            const std::int64_t channels = lengths_of(shape, roles[2])[2] * shape.groups;
            tensors.push_back({"bias", signature.ds[i].type, {channels}, {1}});
        } else {
            tensors.push_back(
                spec_of(fmt::format("d{}", unnamed++), signature.ds[i].type, shape, roles[2], shape.ds[i]));
        }
    }
    return tensors;
}

std::vector<TensorSpec> ConvTask::outputs() const {
    const char role = roles_of(settings_.op)[2];
    return {spec_of({role}, problem_.signature().out.type, conv_shape(problem_), role,
                    storage_of(conv_shape(problem_), role))};
}

Arguments ConvTask::bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    return bind_product(inputs, outputs[0], *settings_.epilogue, settings_.alpha, settings_.beta);
}

void ConvTask::compute_reference(std::span<const TensorView> inputs, double* expected) const {
    const ConvShape& shape = conv_shape(problem_);
    // A bias is stored as a vector, but is read as a whole tensor.
    std::vector<TensorView> views(inputs.begin(), inputs.end());
    for (std::size_t i = 0; i < shape.ds.size(); ++i) {
        TensorView& d = views[2 + i];
        const TensorSpec whole = spec_of({}, d.type, shape, roles_of(settings_.op)[2], shape.ds[i]);
        d.rank = static_cast<int>(whole.lengths.size());
        std::ranges::copy(whole.lengths, d.lengths);
        std::ranges::copy(whole.strides, d.strides);
    }
    if (!problem_.empty()) profiler::compute_reference(problem_, formula(), views, expected);
}

double ConvTask::reference_scratch_bytes() const {
    const std::vector<TensorSpec> tensors = inputs();
    return 8 * (product(tensors[0].lengths) + product(tensors[1].lengths));
}

double ConvTask::depth() const {
    const ConvShape& shape = conv_shape(problem_);
    return settings_.op == Operator::conv_bwd_weight
               ? double(shape.n) * product(shape.output)
               : double(settings_.op == Operator::conv_fwd ? shape.c : shape.k) * product(shape.filter.lengths);
}

Tolerance ConvTask::tolerance(Fill fill, std::size_t) const {
    return product_tolerance(problem_.signature(), depth(), fill, formula());
}

std::vector<Contender> ConvTask::peers(const Arguments& sample) const { return vendor_peers(problem_, sample); }

}  // namespace ck::profiler
