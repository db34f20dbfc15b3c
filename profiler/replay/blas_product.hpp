// A product as BLAS states it, with column-major matrices:
//     D = activation(alpha op(A) op(B) scales + bias + beta C), where D is m x n
#pragma once

#include <optional>

#include "ck/instances/data_type.hpp"
#include "replay/foreign_line.hpp"

namespace ck::profiler::replay {

struct BlasMatrix {
    DataType type = DataType::f32;
    bool is_transposed = false;
    /// One that is too small is raised, as the programs do.
    std::int64_t ld = 0;
    std::optional<std::int64_t> batch_stride{};  // packed if unset
    /// If not, a batch stride is raised like `ld`.
    bool may_overlap = false;
};

struct BlasProduct {
    std::int64_t m = 0, n = 0, k = 0, batch = 1;
    BlasMatrix a{}, b{}, c{}, d{};
    /// A and B are rounded to it.
    std::optional<DataType> compute{};
    float alpha = 1, beta = 0;
    /// One value in device memory, for which alpha stands in.
    bool has_scalar_scale = false;
    bool has_row_scales = false, has_column_scales = false;
    /// It has a value for each row.
    std::optional<DataType> bias{};
    std::string_view activation{};  // as a fusion names it
};

/// Reads a size, which must not be negative.
std::int64_t read_size(const ForeignLine& line, std::string_view name);

/// Reads a name such as f16_r or h. Without the flag it is that of --precision.
DataType read_blas_type(const ForeignLine& line, std::string_view name);

/// Reads what rocblas-bench and hipblaslt-bench spell alike: sizes, types, leading dimensions, strides, alpha and beta.
BlasProduct read_blas_flags(const ForeignLine& line, std::string_view transpose_a, std::string_view transpose_b);

/// Applies --compute_type, if the line has it.
void read_compute_type(const ForeignLine& line, BlasProduct& product);

/// The transposed product, whose output is row-major, as a line of named flags. If this build has no instance of it,
/// throws an Error that names the flags of `line` which are the cause.
std::string named_line(const BlasProduct& product, const ForeignLine& line);

}  // namespace ck::profiler::replay
