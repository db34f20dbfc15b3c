// oneDNN's convolution, on the images as our kernels get them. It chooses the layout of its weights. Those that it
// reads are reordered once and outside the timing, as an inference engine would have them.
#include <map>

#include "peers/joined_groups.hpp"
#include "peers/onednn.hpp"

namespace ck::profiler {
namespace {

struct Descriptions {
    memory::desc x, w, y;
    memory::desc free_w;
};

template <class Primitive>
void add_reading_weights(const typename Primitive::primitive_desc& found, const Descriptions& tensors,
                         std::vector<Contender>& peers) {
    if (!is_fast(found)) return;
    constexpr bool is_forward = std::is_same_v<Primitive, dnnl::convolution_forward>;
    const auto launch = [found, tensors, primitive = Primitive(found), stream = dnnl::stream(engine()),
                         reordered = std::make_shared<std::map<const void*, memory>>()](const Arguments& arguments,
                                                                                        hipStream_t) {
        memory& weights = (*reordered)[arguments.b];
        if (!weights) {
            memory given = wrap(tensors.w, arguments.b);
            weights = memory(found.weights_desc(), engine());
            dnnl::reorder(given, weights).execute(stream, given, weights);
        }
        primitive.execute(stream, {{is_forward ? DNNL_ARG_SRC : DNNL_ARG_DIFF_SRC,
                                    wrap(tensors.x, is_forward ? arguments.a : arguments.out)},
                                   {DNNL_ARG_WEIGHTS, weights},
                                   {is_forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST,
                                    wrap(tensors.y, is_forward ? arguments.out : arguments.a)}});
    };
    peers.push_back({.name = name_of(found), .launch = launch});
}

void add_writing_weights(const dnnl::convolution_backward_weights::primitive_desc& found, const Descriptions& tensors,
                         std::vector<Contender>& peers) {
    if (!is_fast(found)) return;
    const auto launch = [tensors, primitive = dnnl::convolution_backward_weights(found),
                         stream = dnnl::stream(engine()),
                         own = memory(found.diff_weights_desc(), engine())](const Arguments& arguments, hipStream_t) {
        primitive.execute(stream, {{DNNL_ARG_SRC, wrap(tensors.x, arguments.b)},
                                   {DNNL_ARG_DIFF_DST, wrap(tensors.y, arguments.a)},
                                   {DNNL_ARG_DIFF_WEIGHTS, own}});
        memory from = own, to = wrap(tensors.w, arguments.out);
        dnnl::reorder(from, to).execute(stream, from, to);
    };
    peers.push_back({.name = name_of(found), .launch = launch});
}

}  // namespace

void ck_add_conv_peers(const Problem& problem, const Arguments&, std::vector<Contender>& peers) {
    const std::optional<JoinedTensors> joined = plain_convolution(problem);
    const memory::data_type type = dnnl_type(problem.signature().a_compute);
    if (!joined || type == memory::data_type::undef) return;
    const ConvShape& shape = conv_shape(problem);
    const Window& filter = shape.filter;
    Sizes w_lengths{shape.groups, shape.k, shape.c}, gaps = filter.dilations;
    w_lengths.insert(w_lengths.end(), filter.lengths.begin(), filter.lengths.end());
    for (std::int64_t& gap : gaps) --gap;
    const memory::desc w = shape.groups > 1 ? memory::desc(w_lengths, type, shape.w.strides)
                                            : memory::desc(joined->w.lengths, type, joined->w.strides);
    const Descriptions tensors{{joined->x.lengths, type, joined->x.strides},
                               w,
                               {joined->y.lengths, type, joined->y.strides},
                               {w.get_dims(), type, memory::format_tag::any}};

    const Operator op = problem.signature().op;
    constexpr auto direct = dnnl::algorithm::convolution_direct;
    const dnnl::convolution_forward::primitive_desc forward(
        engine(), op == Operator::conv_fwd ? dnnl::prop_kind::forward_inference : dnnl::prop_kind::forward_training,
        direct, tensors.x, tensors.free_w, tensors.y, filter.strides, gaps, filter.left_pads, filter.right_pads, {},
        true);
    if (!forward) return;
    if (op == Operator::conv_fwd) return add_reading_weights<dnnl::convolution_forward>(forward, tensors, peers);
    const auto backward = [&]<class Primitive>() {
        return
            typename Primitive::primitive_desc(engine(), direct, tensors.x, tensors.free_w, tensors.y, filter.strides,
                                               gaps, filter.left_pads, filter.right_pads, forward, {}, true);
    };
    if (op == Operator::conv_bwd_weight)
        return add_writing_weights(backward.operator()<dnnl::convolution_backward_weights>(), tensors, peers);
    add_reading_weights<dnnl::convolution_backward_data>(backward.operator()<dnnl::convolution_backward_data>(),
                                                         tensors, peers);
}

}  // namespace ck::profiler
