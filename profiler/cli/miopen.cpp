#include "cli/miopen.hpp"

#include <map>

#include "cli/flag_values.hpp"
#include "cli/packed_strides.hpp"

namespace ck::profiler {
namespace {

struct DriverFlag {
    char letter;
    std::string_view name;
    std::string_view fallback{};
    /// Any value but the fallback would ask for something that the library does not compute.
    bool is_fixed = false;
};

// Those without a fallback only steer the driver, and have no effect here.
constexpr DriverFlag driver_conv_flags[] = {{'n', "batchsize", "100"},
                                            {'c', "in_channels", "3"},
                                            {'k', "out_channels", "32"},
                                            {'g', "group_count", "1"},
                                            {'!', "in_d", "32"},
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
                                            {'%', "trans_output_pad_d", "0"},
                                            {'Y', "trans_output_pad_h", "0"},
                                            {'X', "trans_output_pad_w", "0"},
                                            {'I', "in_layout", "nchw"},
                                            {'f', "fil_layout", "nchw"},
                                            {'O', "out_layout", "nchw"},
                                            {'_', "spatial_dim", "2"},
                                            {'F', "forw", "0"},
                                            {'m', "mode", "conv"},
                                            {'b', "bias", "0"},
                                            {'z', "pad_mode", "default", true},
                                            {'r', "pad_val", "0", true},
                                            {'Z', "tensor_vect", "0", true},
                                            {'L', "vector_length", "1", true},
                                            {'t', "time"},
                                            {'i', "iter"},
                                            {'V', "verify"},
                                            {'w', "wall"},
                                            {'s', "search"},
                                            {'P', "printconv"},
                                            {'S', "solution"},
                                            {'C', "verification_cache"},
                                            {'o', "dump_output"},
                                            {'M', "math_type"},
                                            {'G', "gpualloc"}};

constexpr DriverFlag driver_pool_flags[] = {{'n', "batchsize", "100"},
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
                                            {'z', "pad_mode", "default", true},
                                            {'r', "pad_val", "0", true},
                                            {'t', "time"},
                                            {'i', "iter"},
                                            {'V', "verify"},
                                            {'w', "wall"},
                                            {'P', "print"},
                                            {'M', "index_position"},
                                            {'I', "index_type"},
                                            {0, "dinput"},
                                            {'O', "output"},
                                            {0, "doutput"}};

class DriverLine {
public:
    DriverLine(std::span<const DriverFlag> flags, std::span<const std::string> words) {
        for (const DriverFlag& flag : flags) values[std::string(flag.name)] = flag.fallback;
        for (std::size_t i = 0; i < words.size(); i += 2) {
            const std::string& word = words[i];
            const auto flag = std::ranges::find_if(flags, [&](const DriverFlag& one) {
                return word == std::string{'-', one.letter} || lower_case(word) == fmt::format("--{}", one.name);
            });
            if (flag == flags.end()) invalid("MIOpenDriver's flag '{}' is not known here", word);
            if (i + 1 == words.size()) invalid("{} needs a value", word);
            const std::string& value = values[std::string(flag->name)] = lower_case(words[i + 1]);
            if (word.size() == 2) short_flags_ += flag->letter;
            if (flag->is_fixed && value != flag->fallback)
                invalid("{} is {} but only {} is supported", word, value, flag->fallback);
        }
    }

    /// The driver's numbers are ints, so sums and products of a few cannot overflow.
    std::int64_t number(std::string_view flag) const { return read_number<int>(values, flag).value(); }
    const std::string& word(const char* flag) const { return values.at(flag); }

    /// The flags `stem`_d, _h and _w, as far as the line has those axes.
    Sizes spatial(std::string_view stem) const {
        const std::int64_t rank = number("spatial_dim");
        if (rank != 2 && rank != 3) invalid("--spatial_dim is {} but must be 2 or 3", rank);
        Sizes sizes;
        for (const char axis : std::string_view("dhw").substr(3 - rank))
            sizes.push_back(number(fmt::format("{}_{}", stem, axis)));
        return sizes;
    }

    /// A bit for each direction.
    std::int64_t directions(int all) const {
        const std::int64_t bits = number("forw");
        if (bits < 0 || bits > all) invalid("--forw is {} but must be from 0 to {}", bits, all);
        return bits == 0 ? all : bits;
    }

    /// A log has these flags in their short form, and means by two of them something else than the driver does.
    bool has_short(char letter) const { return short_flags_.find(letter) != std::string::npos; }

    FlagValues values;

private:
    std::string short_flags_;
};

bool is_channels_last(std::string_view layout) {
    if (layout == "nhwc" || layout == "ndhwc") return true;
    if (layout != "nchw" && layout != "ncdhw") invalid("the layout {} is not supported; use NCHW or NHWC", layout);
    return false;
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

std::vector<std::string> translate_conv(const DriverLine& line, std::string_view type) {
    std::int64_t c = line.number("in_channels"), k = line.number("out_channels");
    Sizes input = line.spatial("in"), output;
    const Sizes filter = line.spatial("fil"), stride = line.spatial("conv_stride"), pad = line.spatial("pad"),
                dilation = line.spatial("dilation"), extra = line.spatial("trans_output_pad");
    std::array directions{"fwd", "bwd_data", "bwd_weight"};
    // A transposed convolution is the backward pass of the one that goes from its output to its input.
    const bool is_transposed = read_choice(line.values, "mode", "conv", "trans");
    const std::int64_t n = line.number("batchsize"), groups = line.number("group_count");
    bool x_is_last = is_channels_last(line.word("in_layout")), y_is_last = is_channels_last(line.word("out_layout"));
    if (is_transposed) {
        // A log takes -k from the filter's second axis, which has the channels of one group.
        if (line.has_short('k')) k *= groups;
        std::swap(c, k);
        std::swap(x_is_last, y_is_last);
        std::swap(directions[0], directions[1]);
        output = input;
        for (std::size_t i = 0; i < input.size(); ++i) {
            input[i] = (output[i] - 1) * stride[i] - 2 * pad[i] + dilation[i] * (filter[i] - 1) + 1 + extra[i];
        }
    }
    const bool has_bias = line.number("bias") != 0;
    if (has_bias && is_transposed) invalid("a transposed convolution with a bias is not supported");
    const bool w_is_last = is_channels_last(line.word("fil_layout"));
    std::string geometry = fmt::format(" --dtype {} --layout {} --n {} --c {} --k {} --groups {}", type,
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
    std::vector<std::string> lines;
    for (int i = 0; i < 3; ++i) {
        if ((line.directions(7) >> i & 1) == 0) continue;
        lines.push_back(
            fmt::format("conv --dir {}{}{}", directions[i], geometry, has_bias && i == 0 ? " --epilogue bias" : ""));
    }
    return lines;
}

/// Such as 2x8x9x9.
Sizes parse_dimensions(std::string word) {
    std::ranges::replace(word, 'x', ',');
    return parse_list<std::int64_t>(word, "a value of --input");
}

std::vector<std::string> translate_pool(DriverLine line, std::string_view type) {
    // Later releases describe the tensor in one word, as LENGTHS[,STRIDES or ,LAYOUT], and reuse -W for it.
    const std::string tensor = line.word(line.word("in_w").find('x') == std::string::npos ? "input" : "in_w");
    const std::size_t comma = tensor.find(',');
    const std::string storage = comma == std::string::npos ? "nchw" : tensor.substr(comma + 1);
    Sizes lengths;
    if (tensor == "none") {
        lengths = line.spatial("in");
        lengths.insert(lengths.begin(), {line.number("batchsize"), line.number("in_channels")});
    } else {
        lengths = parse_dimensions(tensor.substr(0, comma));
        line.values["spatial_dim"] = std::to_string(std::ssize(lengths) - 2);
    }
    const Sizes window = line.spatial("win"), stride = line.spatial("pool_stride"), pad = line.spatial("pad");
    const Sizes x_strides = !storage.starts_with('n')   ? parse_dimensions(storage)
                            : is_channels_last(storage) ? Sizes{}
                                                        : packed_image_strides(lengths, false);
    Sizes y_lengths = windows_in({lengths.begin() + 2, lengths.end()}, window, stride, pad, Sizes(window.size(), 1));
    y_lengths.insert(y_lengths.begin(), {lengths[0], lengths[1]});
    const std::string& mode = line.word("mode");
    if (mode != "max" && mode != "avg" && mode != "avg_in")
        invalid("--mode is '{}' but must be max, avg or avg_in", mode);
    const std::string geometry =
        fmt::format("pool --mode {}{} --dtype {} --n {} --c {}", mode.substr(0, 3),
                    mode == "avg" ? " --exclude-pad" : "", type, lengths[0], lengths[1]) +
        sizes_flag("input", {lengths.begin() + 2, lengths.end()}) + sizes_flag("window", window) +
        sizes_flag("stride", stride) + sizes_flag("pad", pad) + sizes_flag("x-strides", x_strides) +
        sizes_flag("y-strides",
                   x_strides.size() > 1 && x_strides[1] != 1 ? packed_image_strides(y_lengths, false) : Sizes{});
    // A log has -F 0 for the backward pass, and in older releases -F 2. The forward pass has a line of its own.
    const std::int64_t directions = line.has_short('F') && line.number("forw") == 0 ? 2 : line.directions(3);
    std::vector<std::string> lines;
    if ((directions & 1) != 0) lines.push_back(geometry + (mode == "max" && directions == 3 ? " --indices" : ""));
    if ((directions & 2) != 0) lines.push_back(geometry + " --dir bwd");
    return lines;
}

}  // namespace

std::vector<std::string> translate_miopen_line(std::span<const std::string> words) {
    const std::string operation = words.empty() ? "" : lower_case(words[0]);
    constexpr std::pair<std::string_view, std::string_view> types[] = {
        {"", "f32"}, {"fp16", "f16"}, {"bfp16", "bf16"}, {"int8", "i8"}, {"fp8", "f8"}, {"bfp8", "bf8"}};
    for (const auto& [suffix, type] : types) {
        if (operation == fmt::format("conv{}", suffix))
            return translate_conv({driver_conv_flags, words.subspan(1)}, type);
        if (operation == fmt::format("pool{}", suffix))
            return translate_pool({driver_pool_flags, words.subspan(1)}, type);
    }
    invalid("MIOpenDriver's operation '{}' is neither a convolution nor a pooling", operation);
}

}  // namespace ck::profiler
