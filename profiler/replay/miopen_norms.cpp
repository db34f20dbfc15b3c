// MIOpenDriver's batch norms, softmax and reductions.
#include "ck/epilogue/fusion.hpp"
#include "cli/flag_values.hpp"
#include "replay/miopen.hpp"

namespace ck::profiler::replay {
namespace {

// Some releases log the mode as -M.
constexpr ForeignFlag driver_norm_flags[] = {{'n', "batchsize", "32"},
                                             {'c', "in_channels", "3"},
                                             {'D', "in_d", "0"},
                                             {'H', "in_h", "32"},
                                             {'W', "in_w", "32"},
                                             {'L', "layout", "nchw"},
                                             {'m', "mode", "0"},
                                             {'M', "mode", "0"},
                                             {'F', "forw", "0"},
                                             {'b', "back", "0"},
                                             {'s', "save", "0"},
                                             {'r', "run", "0"},
                                             {'f', "activ_mode", "0"},
                                             {'x', "activ_alpha", "1"},
                                             {'y', "activ_beta", "1"},
                                             {'A', "alpha", "1", FlagKind::fixed},
                                             {'B', "beta", "0", FlagKind::fixed},
                                             {'I', "inverse_variance", "0", FlagKind::fixed}};

// -z is a value of an activation that is refused anyway.
constexpr FlagTable driver_norm_table{
    "MIOpenDriver", driver_norm_flags,
    "-z -i --iter -V --verify -t --time -w --wall -P --printconv -& --tuning_policy -Q --ping_pong_buffers"};

constexpr ForeignFlag driver_softmax_flags[] = {
    {'n', "batchsize", "100"}, {'c', "in_channels", "3"}, {'H', "in_h", "32"}, {'W', "in_w", "32"},
    {'L', "layout", "nchw"},   {'a', "algorithm", "1"},   {'m', "mode", "1"},  {'F', "forw", "0"},
    {'A', "alpha", "1"},       {'B', "beta", "0"}};

constexpr ForeignFlag driver_reduce_flags[] = {{'D', "DimLengths", "100,60,16,240"},
                                               {'R', "DimsToReduce", "0,2"},
                                               {'O', "ReduceOp", "0"},
                                               {'C', "CompType", "1"},
                                               {'N', "NanPropagation", "0"},
                                               {'I', "IndicesUsed", "0"},
                                               {'A', "alpha", "1"},
                                               {'B', "beta", "0"},
                                               {'F', "forw", "1"}};

constexpr FlagTable driver_reduce_table{
    "MIOpenDriver", driver_reduce_flags,
    "-i --iter -V --verify -t --time -w --wall -o --dump_output -d --in_data -m --multithreaded"};

Sizes image_lengths(const ForeignLine& line) {
    return {line.number("batchsize"), line.number("in_channels"), line.number("in_h"), line.number("in_w")};
}

Sizes in_memory_order(Sizes lengths, bool channels_last) {
    if (channels_last) std::rotate(lengths.begin() + 1, lengths.begin() + 2, lengths.end());
    return lengths;
}

std::string blend_flags(const ForeignLine& line) {
    const double alpha = line.number_as<double>("alpha"), beta = line.number_as<double>("beta");
    return (alpha == 1 ? "" : fmt::format(" --alpha {}", alpha)) + (beta == 0 ? "" : fmt::format(" --beta {}", beta));
}

NamedLines read_batch_norm(Words words, BatchNorm norm) {
    const ForeignLine line(driver_norm_table, words);
    norm.lengths = image_lengths(line);
    if (line.number("in_d") != 0) norm.lengths.insert(norm.lengths.begin() + 2, line.number("in_d"));
    norm.is_channels_last = is_channels_last(line, "layout");
    norm.is_spatial = line.is_on("mode");
    norm.saves = line.is_on("save");
    norm.keeps_running = line.is_on("run");
    norm.activation = read_activation(line, {"activ_mode", "activ_alpha", "activ_beta"}, ActivationValues{}.slope);
    // As in the driver, a forward pass comes before --back, and inference without --run takes the batch's statistics.
    const int forward = line.code("forw", 2);
    if (forward == 2 && norm.keeps_running) norm.pass = BatchNorm::Pass::inference;
    if (forward == 2) norm.saves = false;
    if (line.is_on("back") && forward == 0) {
        norm.pass = BatchNorm::Pass::backward;
        if (!norm.saves) line.refuse("save", "a backward pass needs the saved statistics");
        if (!norm.activation.empty()) line.refuse("activ_mode", "a backward pass takes no activation");
    }
    return {named_line(norm)};
}

}  // namespace

std::string named_line(const BatchNorm& norm) {
    const bool is_backward = norm.pass == BatchNorm::Pass::backward;
    std::string line = fmt::format("norm --kind batch --dir {} --dtype {} --layout {}", is_backward ? "bwd" : "fwd",
                                   flag_value(norm.type), norm.is_channels_last ? "nhwc" : "nchw") +
                       sizes_flag("shape", in_memory_order(norm.lengths, norm.is_channels_last));
    if (!norm.is_spatial)
        line += fmt::format(" --axes 0 --parameter-axes 1,2,3{}", norm.lengths.size() > 4 ? ",4" : "");

    const std::string_view parameters = flag_value(norm.parameters), wide = norm.type == DataType::f64 ? "f64" : "f32";
    line += fmt::format(" --with weight:{}", parameters);
    line +=
        is_backward ? fmt::format(",weight_gradient:{0},bias_gradient:{0}", wide) : fmt::format(",bias:{}", parameters);
    if (norm.saves) line += fmt::format(",mean:{0},inverse_deviation:{0}", wide);
    if (norm.keeps_running && !is_backward) line += fmt::format(",running:{}", wide);

    if (norm.pass == BatchNorm::Pass::inference) line += " --inference";
    if (is_backward && norm.gradients != norm.type) line += fmt::format(" --out-dtype {}", flag_value(norm.gradients));
    return norm.activation.empty() ? line : fmt::format("{} --activation {}", line, norm.activation);
}

NamedLines translate_batch_norm(Words words, DataType type) {
    return read_batch_norm(
        words, {.type = type, .parameters = type == DataType::f64 ? type : DataType::f32, .gradients = type});
}

NamedLines translate_mixed_batch_norm(Words words, DataType type) {
    return read_batch_norm(words, {.type = type, .parameters = type, .gradients = DataType::f32});
}

NamedLines translate_softmax(Words words, DataType type) {
    const ForeignLine line({"MIOpenDriver", driver_softmax_flags, "-i --iter -V --verify -t --time -w --wall"}, words);
    const bool channels_last = is_channels_last(line, "layout");
    const char* const axes = !line.is_on("mode") ? "1,2,3" : channels_last ? "3" : "1";
    // The algorithms 0 and 1 are a fast and a careful way to one result.
    const std::string problem =
        fmt::format("{} --dtype {}{} --axes {}{}", line.code("algorithm", 2) == 2 ? " --log" : "", flag_value(type),
                    sizes_flag("shape", in_memory_order(image_lengths(line), channels_last)), axes, blend_flags(line));
    const int passes = read_directions(line, 3);
    NamedLines lines;
    if ((passes & 1) != 0) lines.push_back("softmax --dir fwd" + problem);
    if ((passes & 2) != 0) {
        if (line.number_as<double>("beta") != 0) line.refuse("beta", "must be 0 in a backward pass");
        lines.push_back("softmax --dir bwd" + problem);
    }
    return lines;
}

NamedLines translate_reduce(Words words, DataType type) {
    const ForeignLine line(driver_reduce_table, words);
    // It has no other direction.
    read_directions(line, 1);
    constexpr std::string_view operations[] = {"sum", "", "min", "max", "amax", "mean", "norm1", "norm2"};
    const std::string_view operation = operations[line.code("ReduceOp", 7)];
    if (operation.empty()) line.refuse("ReduceOp", "the library has no product of elements");
    const auto list = [&](std::string_view name) {
        return parse_list<std::int64_t>(line.word(name), line.spelling(name));
    };
    std::string named = fmt::format("reduce --op {} --dtype {}", operation, flag_value(type)) +
                        sizes_flag("shape", list("DimLengths")) + sizes_flag("axes", list("DimsToReduce"));

    // MIOpen's code for f64. The library's own sums are as wide as any other.
    constexpr int double_code = 6;
    const bool in_double = line.code("CompType", double_code) == double_code && type != DataType::f64;
    const bool skips_nan = !line.is_on("NanPropagation"), has_indices = line.is_on("IndicesUsed");
    if (operation == "min" || operation == "max" || operation == "amax") {
        if (skips_nan) named += " --skip-nan";
        // With indices, the driver leaves out alpha and beta.
        if (has_indices) return {named + " --indices"};
    } else if (in_double) {
        if (type != DataType::f32) line.refuse("CompType", "only f32 can be added in f64");
        named += " --compute f64";
    }
    return {named + blend_flags(line)};
}

}  // namespace ck::profiler::replay
