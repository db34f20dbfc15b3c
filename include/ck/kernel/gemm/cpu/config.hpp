#pragma once

#include <cstddef>

#include "ck/kernel/arch/cpu/instruction_sets.hpp"
#include "ck/kernel/gemm/spec.hpp"

namespace ck::detail::cpu {

enum class Method {
    packed,  // packs B, and adds outer products
    dots,    // reads a K-major B where it lies, and takes dot products. For few rows, where packing would dominate
};

struct Config {
    Isa isa;
    /// m x n sums stay in registers while k packed words of each row and column go by.
    Tile tile;
    Method method = Method::packed;
};

/// A rectangle of the output, which one thread computes alone.
struct Block {
    std::int64_t entry, row, column;
    int rows, columns;
};

/// One thread's packing space.
struct Scratch {
    void* a;
    void* b;
    void* sums;
    void* gathered;
};

/// Where a product's operands come from, if they are not the matrices of the BoundGemm.
class Gathering {
public:
    /// Rows of A or columns of B, over some values of K.
    struct Cut {
        std::int64_t entry, first_line;
        int lines;
        std::int64_t first_k;
        int depth;
    };

    virtual ~Gathering() = default;
    /// These write a matrix of the instance's own layout.
    virtual void gather_a(const Cut& cut, void* to, int ld) const = 0;
    virtual void gather_b(const Cut& cut, void* to, int ld) const = 0;
};

/// Likewise, where its result goes.
class Scattering {
public:
    /// A part of the result that is a matrix of its own. Its data is null if the result lacks it.
    struct Part {
        OutputRef output;
        Extent size;
    };

    virtual ~Scattering() = default;
    virtual std::int64_t depth(std::int64_t entry) const = 0;
    /// The largest that starts there.
    virtual Part part_at(std::int64_t entry, std::int64_t row, std::int64_t column) const = 0;
};

/// Each is null where the plain matrix serves.
struct Product : BoundGemm {
    const Gathering* a_from = nullptr;
    const Gathering* b_from = nullptr;
    const Scattering* out_to = nullptr;
};

/// The values of K that a thread adds up for a block.
struct Span {
    std::int64_t first, end;
    bool writes_output;  // if not, the sums stay in Scratch::sums
};

struct CompiledGemm {
    Config config;
    int vector_bytes;
    int word_bytes;
    int slice_depth;
    bool gathers;
    void (*compute)(const Product&, const Block&, const Scratch&, const Span&);
    /// Adds `count` slots of unfinished sums in order, and writes the output.
    void (*reduce)(const Product&, const Block&, std::byte* slots, int count, std::size_t slot_bytes);
};

/// An element whose value is rounded to `Compute` as it is read.
template <DataType Type, DataType Compute>
struct Rounded {
    element_t<Type> stored;
    friend float widen(Rounded value) { return detail::widen(narrow<Compute>(detail::widen(value.stored))); }
};

template <class Format>
using factor_t = std::conditional_t<stored_as(Format::compute) == Format::type, typename Format::Element,
                                    Rounded<Format::type, Format::compute>>;

/// Packed rows of A are a cache line longer than they need be, so that they fall into different cache sets.
constexpr int packed_row_words(int depth_words, int word_bytes) { return depth_words + cache_line_bytes / word_bytes; }

inline constexpr int max_tile_columns = 256;

/// A column-major A is packed for this many tiles at once, so that whole cache lines are used.
inline constexpr int column_major_panels = 8;

}  // namespace ck::detail::cpu
