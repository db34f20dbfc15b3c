#include "ops/attention/sequences.hpp"

#include <numeric>

namespace ck::profiler {
namespace {

constexpr int spare_rows = 3;

/// One is the longest. Seeded by the sizes, so a sequence has as many keys as queries if the most are the same.
std::vector<int> seeded_lengths(Lengths kind, std::int64_t batch, std::int64_t most) {
    std::vector<int> lengths(batch, static_cast<int>(most));
    Dice dice(batch + most);
    for (std::int64_t i = 0; kind != Lengths::full && i < batch; ++i) {
        if (batch == 1 || i != batch / 2) lengths[i] = dice.one_in(8) ? 0 : static_cast<int>(dice.up_to(most + 1)) - 1;
    }
    return lengths;
}

std::vector<int> seeded_starts(Lengths kind, std::int64_t batch, std::int64_t most) {
    std::vector<int> starts = seeded_lengths(kind, batch, most);
    starts.insert(starts.begin(), kind == Lengths::full ? 0 : 1);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    if (kind == Lengths::stray) {
        starts.front() = -5;
        starts.back() = 1 << 30;
    }
    return starts;
}

struct SequenceRows {
    RowPlace first;
    std::int64_t count;
};

SequenceRows rows_of_sequence(const NumberLists& numbers, std::string_view role, std::optional<std::int64_t> rows,
                              std::int64_t sequence, std::int64_t most) {
    if (!rows) return {{sequence, 0}, most};
    const std::vector<int>& starts = numbers.find(role)->second;
    const auto within = [&](std::int64_t index) { return std::clamp<std::int64_t>(starts[index], 0, *rows); };
    return {{0, within(sequence)}, std::clamp<std::int64_t>(within(sequence + 1) - within(sequence), 0, most)};
}

}  // namespace

std::int64_t rows_for(Lengths kind, std::int64_t batch, std::int64_t most) {
    if (kind == Lengths::full || batch * most == 0) return batch * most;
    const std::vector<int> lengths = seeded_lengths(kind, batch, most);
    return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{spare_rows});
}

NumberLists seeded_numbers(const AttentionShape& shape, Lengths kind) {
    NumberLists numbers;
    if (shape.q_rows) numbers["q_starts"] = seeded_starts(kind, shape.batch, shape.q_len);
    if (shape.kv_rows) numbers["kv_starts"] = seeded_starts(kind, shape.batch, shape.kv_len);
    if (shape.has_kv_lengths) {
        std::vector<int>& lengths = numbers["kv_lengths"] = seeded_lengths(kind, shape.batch, shape.kv_len);
        if (kind == Lengths::stray && shape.batch > 0) lengths.back() = shape.kv_len % 2 == 0 ? -9 : 1 << 30;
    }
    if (shape.page_size > 0) {
        std::vector<int>& table = numbers["page_table"];
        Dice dice(shape.pages);
        for (int page = 0; page < shape.batch * shape.table_width; ++page) {
            table.push_back(page);
            std::swap(table.back(), table[dice.up_to(page + 1) - 1]);
        }
        for (int& page : table) {
            if (kind == Lengths::stray && dice.one_in(5)) page = dice.one_in(2) ? -2 : static_cast<int>(shape.pages);
        }
    }
    return numbers;
}

ListedAttention list_attention(const AttentionShape& shape, const NumberLists& numbers) {
    ListedAttention lists;
    for (std::int64_t sequence = 0; sequence < shape.batch; ++sequence) {
        const SequenceRows queries = rows_of_sequence(numbers, "q_starts", shape.q_rows, sequence, shape.q_len);
        SequenceRows keys = rows_of_sequence(numbers, "kv_starts", shape.kv_rows, sequence, shape.kv_len);
        if (shape.has_kv_lengths)
            keys.count = std::clamp<std::int64_t>(numbers.at("kv_lengths")[sequence], 0, keys.count);
        for (std::int64_t position = 0; position < queries.count; ++position) {
            const std::int64_t diagonal =
                shape.corner == Corner::top_left ? position : keys.count - (queries.count - position);
            std::int64_t first = 0, last = keys.count - 1;
            if (shape.is_causal) last = std::min(last, diagonal);
            if (shape.window > 0 && diagonal >= shape.window) first = diagonal - shape.window + 1;
            if (shape.window > 0 && last - diagonal >= shape.window) last = diagonal + shape.window - 1;
            lists.queries.push_back({{queries.first.entry, queries.first.row + position},
                                     sequence,
                                     position,
                                     std::ssize(lists.keys),
                                     first,
                                     last + 1});
        }
        for (std::int64_t key = 0; key < keys.count; ++key) {
            if (shape.page_size == 0) {
                lists.keys.push_back({keys.first.entry, keys.first.row + key});
                continue;
            }
            const int page = numbers.at("page_table")[sequence * shape.table_width + key / shape.page_size];
            lists.keys.push_back({page < 0 || page >= shape.pages ? -1 : page, key % shape.page_size});
        }
    }
    return lists;
}

}  // namespace ck::profiler
