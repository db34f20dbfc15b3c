#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ck/instances/data_type.hpp"
#include "ck/instances/small_list.hpp"

namespace ck {

enum class Operator : std::uint8_t {
    gemm,
    pool_fwd,
    pool_bwd,
    pool_scatter,
    permute,
    im2col,
    col2im,
    conv_fwd,
    conv_bwd_data,
    conv_bwd_weight,
    norm_fwd,
    norm_bwd,
    softmax_fwd,
    softmax_bwd,
    reduce,
    elementwise,
    linear,
    moe,
    pack,
    quantise,
    attention,
    contraction,
};

enum class Layout : std::uint8_t {
    row,
    col,
    strided,  // the problem's strides say it all
};

struct Operand {
    DataType type = DataType::f16;
    Layout layout = Layout::row;

    friend constexpr bool operator==(Operand left, Operand right) {
        return left.type == right.type && left.layout == right.layout;
    }
};

/// The name of an element-wise functor: its `name` member. The set is open, so users can add their own.
class FunctorName {
public:
    static constexpr std::size_t max_length = 63;

    constexpr FunctorName() : FunctorName("pass_through") {}
    constexpr FunctorName(const char* name) : FunctorName(std::string_view(name)) {}
    constexpr FunctorName(std::string_view name) : length_(static_cast<std::uint8_t>(name.size())) {
        if (name.size() > max_length) detail::reject("functor name '", name, "' is longer than ", max_length);
        for (std::size_t i = 0; i < name.size(); ++i) letters_[i] = name[i];
    }

    constexpr std::string_view view() const { return {letters_, length_}; }

    friend constexpr bool operator==(const FunctorName& left, const FunctorName& right) {
        return left.view() == right.view();
    }
    friend constexpr bool operator!=(const FunctorName& left, const FunctorName& right) { return !(left == right); }

private:
    char letters_[max_length]{};
    std::uint8_t length_;
};

inline constexpr std::size_t max_operand_tensors = 2;
inline constexpr std::size_t max_d_tensors = 4;

/// What an instance fixes at compile time: out = epilogue(a_functor(a) * b_functor(b), ds...).
struct Signature {
    Operator op = Operator::gemm;
    int spatial_rank = 0;
    SmallList<Operand, max_operand_tensors> a{};  // several tensors are merged by a_functor
    SmallList<Operand, max_operand_tensors> b{};
    SmallList<Operand, max_d_tensors> ds{};
    Operand out{};
    DataType a_compute = DataType::f16;  // the type in which the operand is multiplied
    DataType b_compute = DataType::f16;
    FunctorName a_functor{};
    FunctorName b_functor{};
    FunctorName epilogue{};

    friend constexpr bool operator==(const Signature& left, const Signature& right) {
        return left.op == right.op && left.spatial_rank == right.spatial_rank && left.a == right.a &&
               left.b == right.b && left.ds == right.ds && left.out == right.out && left.a_compute == right.a_compute &&
               left.b_compute == right.b_compute && left.a_functor == right.a_functor &&
               left.b_functor == right.b_functor && left.epilogue == right.epilogue;
    }
    friend constexpr bool operator!=(const Signature& left, const Signature& right) { return !(left == right); }
};

/// The signature of an operator that reads one tensor and writes another.
constexpr Signature strided_signature(Operator op, DataType in, DataType out) {
    Signature signature;
    signature.op = op;
    signature.a.push_back({stored_as(in), Layout::strided});
    signature.out = {stored_as(out), Layout::strided};
    signature.a_compute = stored_as(in);
    return signature;
}

namespace detail {

constexpr Signature strided_product_signature(Operator op, DataType a, DataType b, DataType out, FunctorName epilogue,
                                              SmallList<DataType, max_d_tensors> ds) {
    Signature signature = strided_signature(op, a, out);
    signature.b.push_back({stored_as(b), Layout::strided});
    for (const DataType d : ds) signature.ds.push_back({stored_as(d), Layout::strided});
    signature.a_compute = a;
    signature.b_compute = b;
    signature.epilogue = epilogue;
    return signature;
}

}  // namespace detail

CK_API std::vector<Operator> all_operators();

CK_API std::string_view to_string(Operator op);
CK_API std::string_view to_string(Layout layout);

/// For example `gemm:a=f16.row:b=f16.col:d=f16.row:out=f16.row:epilogue=add`. Fields at their default are left out.
CK_API std::string to_string(const Signature& signature);

/// The inverse of to_string. The Ds of a fusion may be left out. Throws an Error that names the field which is wrong.
CK_API Signature parse_signature(std::string_view text);

}  // namespace ck
