// An attention problem as all its kernels see it, and how it is cut into pieces of work.
#pragma once

#include "ck/epilogue/activations.hpp"
#include "ck/epilogue/pass_through.hpp"
#include "ck/instances/attention.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/kernel/core/element.hpp"

namespace ck::detail::attention {

/// The most rows of a tensor. A position and the reach of a mask can then be added in an int.
inline constexpr int max_length = 1 << 28;

template <DataType Type>
struct AttentionSpec {
    using Epilogue = epilogue::PassThrough;
    static constexpr DataType type = Type;
    static constexpr Signature signature = [] {
        Signature own = attention_signature(Type);
        own.epilogue = Constants::name;
        return own;
    }();
};

/// A tensor [entry, head, row, column]. An entry is a sequence or a page.
struct Heads {
    void* data = nullptr;
    std::int64_t entry_stride = 0, head_stride = 0, row_stride = 0, column_stride = 1;
    /// Each row is dense and starts at a multiple of 16 bytes.
    bool has_vectors = false;

    template <class Element>
    CK_HOST_DEVICE Element* row(int entry, int head, int index) const {
        return static_cast<Element*>(data) + (entry * entry_stride + head * head_stride + index * row_stride);
    }
};

struct Span {
    int first, end;

    CK_HOST_DEVICE bool has(int index) const { return index >= first && index < end; }
    CK_HOST_DEVICE int size() const { return end - first; }
};

/// The rows of one sequence in a tensor.
struct Rows {
    int entry, first, count;
};

/// What a launch chooses.
struct Grid {
    /// A tile of queries has `positions` neighbours, each in `pack` heads that share their keys. The head is the
    /// faster.
    FastDivisor pack{};
    int positions = 1;
    FastDivisor keys{};  // of a block, which is what a kernel takes in one step
    /// The tiles of one pack, and of all.
    int tiles = 1, all_tiles = 1;
    FastDivisor sequence_packs{};
    /// The keys of a section's packs fit in the cache. The last may have fewer.
    FastDivisor section_packs{}, last_section_packs{}, section_tiles{};
    int last_section = 0;
    /// The first tiles are one piece of work each. The keys of the others are shared among `splits`, or among fewer if
    /// each would get less than `least_blocks`.
    int whole_tiles = 1;
    FastDivisor splits{}, least_blocks{};

    CK_HOST_DEVICE int rows() const { return positions * pack.divisor(); }
    CK_HOST_DEVICE int split_tiles() const { return all_tiles - whole_tiles; }
    CK_HOST_DEVICE int works() const { return whole_tiles + split_tiles() * splits.divisor(); }
};

/// Some queries of one sequence, and the blocks of keys that they meet.
struct Work {
    /// There is at least one, though a mask may hide it all.
    Span blocks;
    /// The blocks whose scores need no mask, bias or scale.
    Span plain;
    Span positions;
    /// Its place among the partial sums, and the works that share its keys.
    int slot, splits;
    int sequence, first_head, kv_head;
    Rows queries, keys;
    /// Query i lies on key i + shift.
    int shift;
    /// The keys that some query of the sequence sees, outside which a cache may be stale; and those that all of this
    /// tile see.
    Span live, unmasked;

    /// A launch numbers those of the longest sequence.
    CK_HOST_DEVICE bool exists() const { return positions.size() > 0; }
    CK_HOST_DEVICE bool is_split() const { return splits > 1; }
};

struct Query {
    int head, position;
};

struct Params {
    Heads q{}, k{}, v{}, out{}, bias{}, lse{};
    const int *q_starts = nullptr, *kv_starts = nullptr, *kv_lengths = nullptr, *page_table = nullptr;
    int batch = 0, heads = 0, q_len = 0, kv_len = 0, head_dim = 0, value_dim = 0;
    FastDivisor group{};  // the heads of q for one of k
    int q_rows = 0, kv_rows = 0;
    FastDivisor page_size{};
    int pages = 0, table_width = 0;
    /// A query sees so many keys before its diagonal, and so many from there on.
    int reach_back = 0, reach_on = 0;
    bool is_bottom_right = false;
    float scale = 1;
    /// What is left of the scale when a row's maximum is taken. With a bias, or unless it is positive, it comes before.
    bool scales_early = false;
    float late_scale = 1;
    Grid grid{};
    /// For each split work and row its sums, and then their maximum and weight.
    float* partials = nullptr;

    CK_HOST_DEVICE float exponent_scale() const { return late_scale * static_cast<float>(log2_of_e); }
    CK_HOST_DEVICE bool has_device_lengths() const {
        return q_starts != nullptr || kv_starts != nullptr || kv_lengths != nullptr;
    }
    CK_HOST_DEVICE int partial_floats() const { return value_dim + 4; }
    CK_HOST_DEVICE float* partial(int slot, int row) const {
        return partials + (std::int64_t{slot} * grid.rows() + row) * partial_floats();
    }

    CK_HOST_DEVICE Rows queries_of(int sequence) const { return rows_of(sequence, q_starts, q_rows, q_len); }
    CK_HOST_DEVICE Rows keys_of(int sequence) const {
        Rows rows = rows_of(sequence, kv_starts, kv_rows, kv_len);
        if (kv_lengths != nullptr) rows.count = smaller(larger(kv_lengths[sequence], 0), rows.count);
        return rows;
    }

    /// Its end may lie before its start.
    CK_HOST_DEVICE Span seen_by(const Work& work, int position) const {
        const int diagonal = position + work.shift;
        return {larger(diagonal - reach_back, 0), smaller(diagonal + reach_on, work.keys.count)};
    }

    /// The row of a tile, which exists if the work has its position.
    CK_HOST_DEVICE Query query_at(const Work& work, int row) const {
        const auto [position, head] = grid.pack.divide(row);
        return {work.first_head + head, work.positions.first + position};
    }

    template <class Element>
    CK_HOST_DEVICE Element* row_of(const Heads& tensor, Rows queries, Query query) const {
        return tensor.row<Element>(queries.entry, query.head, queries.first + query.position);
    }

    /// Where a key lies in k and v. The entry is -1 if it reads as zeros.
    CK_HOST_DEVICE Rows place_of(const Work& work, int key) const {
        if (page_table == nullptr) return {work.keys.entry, work.keys.first + key, 1};
        const auto [index, row] = page_size.divide(key);
        const int page = key < work.keys.count ? page_table[std::int64_t{work.sequence} * table_width + index] : -1;
        return {page >= 0 && page < pages ? page : -1, row, 1};
    }

    /// Of k or v. Null if it is stale or reads as zeros.
    template <class Element>
    CK_HOST_DEVICE const Element* key_row(const Heads& tensor, const Work& work, int key) const {
        const Rows place = place_of(work, key);
        return work.live.has(key) && place.entry >= 0
                   ? tensor.row<const Element>(place.entry, work.kv_head, place.first)
                   : nullptr;
    }

    CK_HOST_DEVICE Work work_at(int number) const {
        const int slot = larger(number - grid.whole_tiles, 0);
        const auto [split_tile, split] = grid.splits.divide(slot);
        Work work = tile_at(smaller(number, grid.whole_tiles) + split_tile);
        if (number < grid.whole_tiles) return work;
        const int count = work.blocks.size();
        work.slot = slot;
        work.splits = smaller(larger(grid.least_blocks.divide(count).quotient, 1), grid.splits.divisor());
        const int share = count / work.splits, remainder = count % work.splits;
        work.blocks.first += split * share + smaller(split, remainder);
        work.blocks.end = work.blocks.first + share + (split < remainder ? 1 : 0);
        if (split >= work.splits) work.positions = {};
        return work;
    }

    /// The tiles of a section go by their position, down and up by turns, and down in the last. So neighbours in this
    /// order have nearly the same number of keys under a causal mask, and the last have the fewest.
    CK_HOST_DEVICE Work tile_at(int number) const {
        const auto [section, inner] = grid.section_tiles.divide(number);
        const auto [step, own_pack] =
            grid.last_section_packs.or_else(section == grid.last_section, grid.section_packs).divide(inner);
        const auto [sequence, pack] = grid.sequence_packs.divide(section * grid.section_packs.divisor() + own_pack);
        const bool goes_down = ((grid.last_section - section) & 1) == 0;
        return tile_of(sequence, pack * grid.pack.divisor(), goes_down ? grid.tiles - 1 - step : step);
    }

    CK_HOST_DEVICE Work tile_of(int sequence, int first_head, int tile) const {
        Work work{};
        work.sequence = sequence;
        work.first_head = first_head;
        work.kv_head = group.divide(first_head).quotient;
        work.splits = 1;
        work.queries = queries_of(sequence);
        work.keys = keys_of(sequence);
        work.shift = is_bottom_right ? work.keys.count - work.queries.count : 0;
        work.positions = {tile * grid.positions, smaller((tile + 1) * grid.positions, work.queries.count)};
        const Span top = seen_by(work, work.positions.first), bottom = seen_by(work, work.positions.end - 1);
        work.live = {seen_by(work, 0).first, seen_by(work, work.queries.count - 1).end};
        work.unmasked = {bottom.first, top.end};

        const auto down = [&](int key) { return grid.keys.divide(larger(key, 0)).quotient; };
        const auto up = [&](int key) { return down(key + grid.keys.divisor() - 1); };
        work.blocks = {down(top.first), larger(up(bottom.end), down(top.first) + 1)};
        work.plain = {up(bottom.first), scales_early ? 0 : down(top.end)};
        return work;
    }

private:
    /// Whatever the starts are, the rows lie within the tensor.
    static CK_HOST_DEVICE Rows rows_of(int sequence, const int* starts, int rows, int most) {
        if (starts == nullptr) return {sequence, 0, most};
        const int first = smaller(larger(starts[sequence], 0), rows);
        return {0, first, smaller(smaller(larger(starts[sequence + 1], first), rows) - first, most)};
    }
};

}  // namespace ck::detail::attention
