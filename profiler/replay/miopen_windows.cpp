// MIOpenDriver's convolutions, plain and fused, and its poolings.
#include "ck/epilogue/fusion.hpp"
#include "cli/flag_values.hpp"
#include "cli/packed_strides.hpp"
#include "core/activations.hpp"
#include "replay/miopen.hpp"

namespace ck::profiler::replay {
namespace {

/// What a plain and a fused convolution share.
constexpr ForeignFlag driver_geometry_flags[] = {{'c', "in_channels", "3"},
                                                 {'k', "out_channels", "32"},
                                                 {'g', "group_count", "1"},
                                                 {'H', "in_h", "32"},
                                                 {'W', "in_w", "32"},
                                                 {'@', "fil_d", "3"},
                                                 {'y', "fil_h", "3"},
                                                 {'x', "fil_w", "3"},
                                                 {'#', "conv_stride_d", "1"},
                                                 {'u', "conv_stride_h", "1"},
                                                 {'v', "conv_stride_w", "1"},
                                                 {'$', "pad_d", "0"},
                                                 {'p', "pad_h", "0"},
                                                 {'q', "pad_w", "0"},
                                                 {'^', "dilation_d", "1"},
                                                 {'l', "dilation_h", "1"},
                                                 {'j', "dilation_w", "1"},
                                                 {'I', "in_layout", "nchw"},
                                                 {'f', "fil_layout", "nchw"},
                                                 {'O', "out_layout", "nchw"},
                                                 {'_', "spatial_dim", "2"},
                                                 {'r', "pad_val", "0", FlagKind::fixed},
                                                 {'z', "pad_mode", "default", FlagKind::fixed}};

constexpr ForeignFlag driver_conv_flags[] = {{'n', "batchsize", "100"},
                                             {'!', "in_d", "32"},
                                             {'%', "trans_output_pad_d", "0"},
                                             {'Y', "trans_output_pad_h", "0"},
                                             {'X', "trans_output_pad_w", "0"},
                                             {'F', "forw", "0"},
                                             {'m', "mode", "conv"},
                                             {'b', "bias", "0"},
                                             {'Z', "tensor_vect", "0", FlagKind::fixed},
                                             {'L', "vector_length", "1", FlagKind::fixed}};

constexpr std::string_view driver_conv_steering =
    "-t --time -i --iter -V --verify -w --wall -s --search -P --printconv -S --solution -C --verification_cache "
    "-o --dump_output -M --math_type -G --gpualloc";

// The letter of the fusion's mode was -F, and is now -J.
constexpr ForeignFlag driver_fusion_flags[] = {
    {'n', "batchsize", "32"}, {'!', "in_d", "1"},      {'F', "fusion_mode", "0"}, {'J', "fusion_mode", "0"},
    {'M', "bnMode", "0"},     {'m', "activMode", "3"}, {'A', "alpha", "1"},       {'B', "beta", "0"}};

// Gamma is a value of an activation that is refused anyway.
constexpr std::string_view driver_fusion_steering =
    "-G --gamma -t --time -i --iter -V --verify -w --wall -S --solution";

constexpr ForeignFlag driver_pool_flags[] = {{'n', "batchsize", "100"},
                                             {'c', "in_channels", "3"},
                                             {'D', "in_d", "1"},
                                             {'H', "in_h", "32"},
                                             {'W', "in_w", "32"},
                                             {0, "input", "none"},
                                             {'Z', "win_d", "3"},
                                             {'y', "win_h", "3"},
                                             {'x', "win_w", "3"},
                                             {'s', "pool_stride_d", "1"},
                                             {'v', "pool_stride_h", "1"},
                                             {'u', "pool_stride_w", "1"},
                                             {'o', "pad_d", "0"},
                                             {'p', "pad_h", "0"},
                                             {'q', "pad_w", "0"},
                                             {'d', "spatial_dim", "2"},
                                             {'F', "forw", "0"},
                                             {'m', "mode", "max"},
                                             {'z', "pad_mode", "default", FlagKind::fixed},
                                             {'r', "pad_val", "0", FlagKind::fixed}};

constexpr FlagTable driver_pool_table{"MIOpenDriver", driver_pool_flags,
                                      "-t --time -i --iter -V --verify -w --wall -P --print -M --index_position -I "
                                      "--index_type --dinput -O --output --doutput"};

ForeignLine convolution_line(Words words, std::span<const ForeignFlag> own, std::string_view steering) {
    std::vector<ForeignFlag> flags(own.begin(), own.end());
    flags.insert(flags.end(), std::begin(driver_geometry_flags), std::end(driver_geometry_flags));
    return {{"MIOpenDriver", flags, steering}, words};
}

/// The flags `stem`_d, _h and _w, as far as the line has those axes.
Sizes spatial_flags(const ForeignLine& line, std::string_view stem) {
    const std::int64_t rank = line.number("spatial_dim");
    if (rank != 2 && rank != 3) line.refuse("spatial_dim", "must be 2 or 3");
    Sizes sizes;
    for (const char axis : std::string_view("dhw").substr(3 - rank))
        sizes.push_back(line.number(fmt::format("{}_{}", stem, axis)));
    return sizes;
}

/// The strides of a convolution's tensor, with that of the groups first. They divide the axis `grouped`.
Sizes grouped_strides(std::int64_t outer, std::int64_t channels, Sizes spatial, bool channels_last, std::size_t grouped,
                      std::int64_t groups) {
    spatial.insert(spatial.begin(), {outer, channels});
    Sizes strides = packed_image_strides(spatial, channels_last);
    std::int64_t between_groups = 0;
    if (__builtin_mul_overflow(spatial[grouped] / groups, strides[grouped], &between_groups))
        invalid("the tensor is too large");
    strides.insert(strides.begin(), between_groups);
    return strides;
}

/// The number of windows along each axis.
Sizes windows_in(const Sizes& input, const Sizes& window, const Sizes& stride, const Sizes& pad,
                 const Sizes& dilation) {
    Sizes counts;
    for (std::size_t i = 0; i < input.size(); ++i) {
        const std::int64_t padded = std::clamp<std::int64_t>(input[i], 0, INT32_MAX) + 2 * pad[i];
        counts.push_back((padded - dilation[i] * (window[i] - 1) - 1) / std::max<std::int64_t>(stride[i], 1) + 1);
    }
    return counts;
}

/// The named flags of everything but the direction and the epilogue. A transposed convolution is the backward pass of
/// the one that goes from its output to its input, and these describe that one.
std::string conv_geometry(const ForeignLine& line, DataType type, bool is_transposed) {
    std::int64_t c = line.number("in_channels"), k = line.number("out_channels");
    Sizes input = spatial_flags(line, "in"), output;
    const Sizes filter = spatial_flags(line, "fil"), stride = spatial_flags(line, "conv_stride"),
                pad = spatial_flags(line, "pad"), dilation = spatial_flags(line, "dilation");
    const std::int64_t n = line.number("batchsize"), groups = line.number("group_count");
    bool x_is_last = is_channels_last(line, "in_layout"), y_is_last = is_channels_last(line, "out_layout");
    if (is_transposed) {
        // A log takes -k from the filter's second axis, which has the channels of one group.
        if (line.has_short("out_channels")) k *= groups;
        std::swap(c, k);
        std::swap(x_is_last, y_is_last);
        const Sizes extra = spatial_flags(line, "trans_output_pad");
        output = input;
        for (std::size_t i = 0; i < input.size(); ++i) {
            input[i] = (output[i] - 1) * stride[i] - 2 * pad[i] + dilation[i] * (filter[i] - 1) + 1 + extra[i];
        }
    }
    const bool w_is_last = is_channels_last(line, "fil_layout");
    std::string geometry = fmt::format(" --dtype {} --layout {} --n {} --c {} --k {} --groups {}", flag_value(type),
                                       x_is_last   ? "nhwc"
                                       : w_is_last ? "ngchw"
                                                   : "nchw",
                                       n, c, k, groups) +
                           sizes_flag("input", input) + sizes_flag("filter", filter) + sizes_flag("stride", stride) +
                           sizes_flag("pad", pad) + sizes_flag("dilation", dilation) + sizes_flag("output", output);
    // Mixes that no --layout names.
    if (groups > 0 && x_is_last && !w_is_last)
        geometry += sizes_flag("w-strides", grouped_strides(k, c / groups, filter, false, 0, groups));
    if (groups > 0 && x_is_last != y_is_last) {
        const Sizes lengths = is_transposed ? output : windows_in(input, filter, stride, pad, dilation);
        geometry += sizes_flag("y-strides", grouped_strides(n, k, lengths, y_is_last, 1, groups));
    }
    return geometry;
}

constexpr ActivationFlags fused_activation{"activMode", "alpha", "beta"};

/// A batch norm and an activation, with no convolution.
std::string fused_batch_norm(ForeignLine line, DataType type) {
    // A log describes it with the flags of bnorm, where -m is the norm's mode and -I 0 is not a layout.
    if (line.has_short("activMode") && !line.has("bnMode") && line.number("activMode") <= 1) {
        line.set("bnMode", line.word("activMode"));
        line.set("activMode", "3");
    }
    Sizes lengths = spatial_flags(line, "in");
    lengths.insert(lengths.begin(), {line.number("batchsize"), line.number("in_channels")});
    return named_line(
        BatchNorm{.type = type,
                  .lengths = lengths,
                  .is_channels_last = line.word("in_layout") != "0" && is_channels_last(line, "in_layout"),
                  .is_spatial = line.is_on("bnMode"),
                  .pass = BatchNorm::Pass::inference,
                  .keeps_running = true,
                  .activation = read_activation(line, fused_activation, ActivationValues{}.slope)});
}

/// Such as 2x8x9x9.
Sizes parse_dimensions(std::string word) {
    std::ranges::replace(word, 'x', ',');
    return parse_list<std::int64_t>(word, "a value of --input");
}

}  // namespace

NamedLines translate_conv(Words words, DataType type) {
    const ForeignLine line = convolution_line(words, driver_conv_flags, driver_conv_steering);
    const bool is_transposed = line.choice("mode", {"conv", "trans"}) == 1, has_bias = line.number("bias") != 0;
    if (has_bias && is_transposed) line.refuse("bias", "a transposed convolution takes none");
    std::array passes{"fwd", "bwd_data", "bwd_weight"};
    if (is_transposed) std::swap(passes[0], passes[1]);
    const std::string geometry = conv_geometry(line, type, is_transposed);
    NamedLines lines;
    for (int i = 0; i < 3; ++i) {
        if ((read_directions(line, 7) >> i & 1) == 0) continue;
        lines.push_back(
            fmt::format("conv --dir {}{}{}", passes[i], geometry, has_bias && i == 0 ? " --epilogue bias" : ""));
    }
    return lines;
}

NamedLines translate_fusion(Words words, DataType type) {
    const ForeignLine line = convolution_line(words, driver_fusion_flags, driver_fusion_steering);
    // By the initials of convolution, bias, norm and activation.
    constexpr std::string_view modes[] = {"cbna", "cna", "na", "cn", "cba", "ca", "cb"};
    const std::string_view steps = modes[line.code("fusion_mode", 6)];
    const auto has = [&](char step) { return steps.find(step) != std::string_view::npos; };
    if (!has('c')) return {fused_batch_norm(line, type)};
    if (has('n'))
        line.refuse("fusion_mode", "no convolution ends in a batch norm; folded into the weights, it is mode 4 or 6");
    const std::string_view activation = has('a') ? read_activation(line, fused_activation, leaky_slope) : "";
    const std::string fusion =
        fmt::format("{}{}{}", has('b') ? "bias" : "", has('b') && !activation.empty() ? "+" : "", activation);
    return {"conv --dir fwd" + conv_geometry(line, type, false) + (fusion.empty() ? "" : " --epilogue " + fusion)};
}

NamedLines translate_pool(Words words, DataType type) {
    ForeignLine line(driver_pool_table, words);
    // Later releases describe the tensor in one word, as LENGTHS[,STRIDES or ,LAYOUT], and reuse -W for it.
    const std::string tensor = line.word(line.word("in_w").find('x') == std::string::npos ? "input" : "in_w");
    const std::size_t comma = tensor.find(',');
    const std::string storage = comma == std::string::npos ? "nchw" : tensor.substr(comma + 1);
    Sizes lengths;
    if (tensor == "none") {
        lengths = spatial_flags(line, "in");
        lengths.insert(lengths.begin(), {line.number("batchsize"), line.number("in_channels")});
    } else {
        lengths = parse_dimensions(tensor.substr(0, comma));
        line.set("spatial_dim", std::to_string(std::ssize(lengths) - 2));
    }
    const Sizes window = spatial_flags(line, "win"), stride = spatial_flags(line, "pool_stride"),
                pad = spatial_flags(line, "pad");
    line.set("input", storage);
    const Sizes x_strides = !storage.starts_with('n')         ? parse_dimensions(storage)
                            : is_channels_last(line, "input") ? Sizes{}
                                                              : packed_image_strides(lengths, false);
    Sizes y_lengths = windows_in({lengths.begin() + 2, lengths.end()}, window, stride, pad, Sizes(window.size(), 1));
    y_lengths.insert(y_lengths.begin(), {lengths[0], lengths[1]});
    const std::string& mode = line.word("mode");
    line.choice("mode", {"max", "avg", "avg_in"});
    const std::string geometry =
        fmt::format("pool --mode {}{} --dtype {} --n {} --c {}", mode.substr(0, 3),
                    mode == "avg" ? " --exclude-pad" : "", flag_value(type), lengths[0], lengths[1]) +
        sizes_flag("input", {lengths.begin() + 2, lengths.end()}) + sizes_flag("window", window) +
        sizes_flag("stride", stride) + sizes_flag("pad", pad) + sizes_flag("x-strides", x_strides) +
        sizes_flag("y-strides",
                   x_strides.size() > 1 && x_strides[1] != 1 ? packed_image_strides(y_lengths, false) : Sizes{});
    // A log has -F 0 for the backward pass, and in older releases -F 2. The forward pass has a line of its own.
    const int passes = line.has_short("forw") && line.number("forw") == 0 ? 2 : read_directions(line, 3);
    NamedLines lines;
    if ((passes & 1) != 0) lines.push_back(geometry + (mode == "max" && passes == 3 ? " --indices" : ""));
    if ((passes & 2) != 0) lines.push_back(geometry + " --dir bwd");
    return lines;
}

}  // namespace ck::profiler::replay
