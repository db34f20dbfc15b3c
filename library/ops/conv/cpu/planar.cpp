// The host side of the CPU's convolution of NCHW tensors. The rows of its matrices are channels:
//
//   forward          y[k, pixel] = w[k, (c, tap)] x unfolded x[(c, tap), pixel], for each image
//   backward data    x[c, pixel] = w' x y[k, pixel], for each image, if the filter is pointwise
//   backward weight  w[k, (c, tap)] = y[k, (image, pixel)] x unfolded x'
#include <cstring>
#include "ck/kernel/conv/cpu/instance.hpp"
#include "ops/conv/cpu/layout_copy.hpp"
#include "ops/conv/vector_width.hpp"
#include "ops/gemm/cpu/family.hpp"

namespace ck::detail::cpu {
namespace {

/// Whether the pixels of each channel are one run.
bool has_planes(const ConvTensor& tensor) {
    Digits pixels = pixel_digits(tensor);
    pixels.back() = {};
    return contiguity_of(tensor, pixels, {}).run == tensor.pixels();
}

bool is_one_for_each_channel(const ConvTensor& d) {
    return d.strides.c == 1 && (d.strides.spatial[0] | d.strides.spatial[1] | d.strides.spatial[2]) == 0;
}

/// Gathers rows of channels. Its pixels are counted from the first of `first_image` on.
class PlaneRows final : public Gathering {
public:
    PlaneRows(const Conv& conv, const ConvWalk& walk, int first_image)
        : conv_(conv), walk_(walk), first_image_(first_image) {}

    void gather_a(const Cut& cut, void* to, int ld) const override {
        const ConvTensor& y = conv_.a;
        const std::size_t bytes = size_of(y.type);
        for (int done = 0, length = 0; done < cut.depth; done += length) {
            const int image = int(cut.first_k + done) / y.pixels(), pixel = int(cut.first_k + done) % y.pixels();
            length = smaller(cut.depth - done, y.pixels() - pixel);
            const std::int64_t first = offset_of(y.strides, {int(cut.entry), image, {}, int(cut.first_line)}) + pixel;
            for (std::int64_t line = 0; line < cut.lines; ++line) {
                std::memcpy(static_cast<std::byte*>(to) + (line * ld + done) * bytes,
                            static_cast<const std::byte*>(y.data) + (first + line * y.strides.c) * bytes,
                            length * bytes);
            }
        }
    }

    void gather_b(const Cut& cut, void* to, int ld) const override {
        const Range lines{int(cut.first_line), int(cut.first_line) + cut.lines},
            ks{int(cut.first_k), int(cut.first_k) + cut.depth};
        with_copied_type(conv_.source().type, [&](auto type) {
            unfold(int(cut.entry), conv_.sums_pixels() ? lines : ks, conv_.sums_pixels() ? ks : lines,
                   static_cast<element_t<type.value>*>(to), ld);
        });
    }

private:
    /// A row for each tap of each channel, and a column for each cell.
    template <class Element>
    void unfold(int group, Range rows, Range cells, Element* to, int ld) const {
        const ConvTensor& x = conv_.source();
        const ConvEntry entry = walk_.entry<false>(group);
        const AxisWalk along(conv_.axes[2]);
        const int taps = entry.taps();
        for (int row = rows.first; row < rows.end; ++row, to += ld) {
            const Spatial tap = ConvWalk::tap_at(entry, row % taps);
            const auto cells_before = [&](int limit) {
                return along.by_stride.divide(larger(limit - along.position(0, tap.w), 0) + along.stride - 1).quotient;
            };
            const Range held{cells_before(0), cells_before(along.input)};
            for (int done = 0, length = 0; done < cells.size(); done += length) {
                const auto [image, cell] = walk_.cell(cells.first + done);
                length = smaller(cells.size() - done, along.output - cell.w);
                Spatial at = walk_.corner(entry, cell) + walk_.reach(tap);
                const int first = std::clamp(held.first - cell.w, 0, length);
                at.w += first * along.stride;
                const int end = walk_.source_holds(at) ? std::clamp(held.end - cell.w, first, length) : first;
                Element* const run = to + done;
                for (int i = 0; i < first; ++i) run[i] = {};
                for (int i = end; i < length; ++i) run[i] = {};
                if (end == first) continue;
                const Element* const from = TensorRef(x).at<Element>({group, first_image_ + image, at, row / taps});
                if (along.stride == 1) {
                    std::memcpy(run + first, from, (end - first) * sizeof(Element));
                } else {
                    for (int i = 0; i < end - first; ++i) run[first + i] = from[std::ptrdiff_t{i} * along.stride];
                }
            }
        }
    }

    const Conv& conv_;
    const ConvWalk& walk_;
    int first_image_;
};

GemmGeometry planar_product(const Conv& conv) {
    GemmGeometry product = product_of(conv);
    if (conv.sums_pixels()) return product;
    product.m = conv.out.channels;
    product.n = conv.out.pixels();
    product.batch *= conv.out.images;
    return product;
}

/// Staging would make it channels-last.
bool takes_as_it_lies(const ConvRequest&, const ConvTensor&, Role) { return true; }

Support support_planar(const ConvRequest& request) {
    const Conv& conv = request.conv;
    const ConvTensor& filter = conv.filter();
    constexpr const char* way_out = "; use another family";
    if (conv.source().images == 0) return refuse("N is 0", way_out);
    for (const ConvTensor* tensor : {&conv.a, &conv.b, &conv.out}) {
        if (!has_planes(*tensor))
            return refuse("the pixels of a channel of ", tensor->name, " do not lie together", way_out);
    }
    if (filter.channels > 1 && filter.strides.c != filter.pixels())
        return refuse("the channels of a filter do not lie together", way_out);
    for (const ConvTensor& d : conv.ds) {
        if (!has_planes(d) && !is_one_for_each_channel(d))
            return refuse(d.name, " has neither planes nor one value for each channel", way_out);
    }
    if (conv.op == Operator::conv_bwd_data && !is_pointwise(conv))
        return refuse("backward for data it must be pointwise", way_out);
    return support_gemm({request.kernel, planar_product(conv), request.device});
}

LaunchSetup set_up_planar(const ConvRequest& request, const Knobs& knobs) {
    const Conv& conv = request.conv;
    LaunchSetup setup = set_up_gemm({request.kernel, planar_product(conv), request.device}, knobs);
    setup.caveat = caveat_for_tile(conv, 16);
    // Each row of an image is a call, which the model of a GEMM leaves out.
    if (!is_pointwise(conv))
        setup.estimated_seconds *= 1 + 8.0 / conv.axes[2].output / ceil_div(conv.target().channels, 16);
    return setup;
}

void launch_planar(const ConvRequest& request, const LaunchSetup& setup, std::byte* workspace, hipStream_t) {
    const Conv& conv = request.conv;
    const ConvWalk walk(conv);
    const GemmGeometry sizes = planar_product(conv);
    const ConvTensor& filter = conv.filter();
    const MatrixRef weights{filter.data, filter.strides.n, filter.strides.group};
    GemmGeometry of_image = sizes;
    of_image.batch = conv.groups;
    const int products = conv.sums_pixels() ? 1 : conv.out.images;
    const bool spans_images = conv.sums_pixels() && conv.a.images > 1;

    BlockList blocks(setup);
    std::vector<PlaneRows> rows;
    rows.reserve(products);
    for (int image = 0; image < products; ++image) {
        const auto planes = [&](const ConvTensor& tensor) {
            return MatrixRef{
                static_cast<const std::byte*>(tensor.data) + image * tensor.strides.n * size_of(tensor.type),
                tensor.strides.c, tensor.strides.group};
        };
        Product product{
            {.a = conv.sums_pixels() ? planes(conv.a) : weights,
             .b = planes(conv.source()),
             .output = {.out = conv.sums_pixels() ? weights : planes(conv.out), .ds = {}, .epilogue = conv.epilogue},
             .m = sizes.m,
             .n = sizes.n,
             .k = sizes.k}};
        FusedSteps steps = conv.steps.value_or(FusedSteps{});
        for (std::size_t i = 0; i < conv.ds.size(); ++i) {
            product.output.ds[i] = planes(conv.ds[i]);
            if (has_planes(conv.ds[i])) continue;
            product.output.ds[i].ld = 0;
            steps.set(int(i), FusedSteps::is_column_major);
        }
        if (conv.steps) product.output.epilogue = FunctorBytes::of(steps);
        const PlaneRows& own = rows.emplace_back(conv, walk, image);
        product.a_from = spans_images ? &own : nullptr;
        product.b_from = spans_images || !is_pointwise(conv) ? &own : nullptr;
        blocks.add(of_image, product);
    }
    compute_blocks({request.kernel, sizes, request.device}, setup, blocks, workspace);
}

constexpr ConvFamily planar_rules{takes_as_it_lies, 1, support_planar, set_up_planar, launch_planar, copy_layouts};

}  // namespace

constinit KernelFamily planar_family = with_staging<planar_rules>("planar");

}  // namespace ck::detail::cpu
