// A warpgroup of the Hopper attention kernel, which has 64 queries of each tile.
//
// It starts the scores of one block together with the weighted values of the block before, and takes the softmax of
// the first while the second is multiplied. That goes on from one work into the next. The warpgroups start their
// products by turns, so that the softmax of one lies under the products of the others.
#pragma once

#include "ck/kernel/arch/hopper/copies.hpp"
#include "ck/kernel/attention/gpu/scores.hpp"
#include "ck/kernel/attention/hopper/layout.hpp"

namespace ck::detail::attention {

template <class Spec>
class Consumer {
public:
    CK_DEVICE Consumer(const HopperParams& params, const Stages<Spec>& stages)
        : params_(params.all), clears_stale_(params.clears_stale), stages_(stages) {}

    CK_DEVICE void run() {
        if (!begin_work()) return;
        if (group() == shape.groups - 1) pass_turn();
        stages_.keys.wait_until_full();
        await_turn();
        start_scores();
        pass_turn();
        hopper::wgmma_wait<0>();
        take_softmax(true);
        round_weights();

        bool adds = false;
        CK_NO_UNROLL
        while (true) {
            await_values();
            const bool ends_work = ++block_ == end_block_;
            if (ends_work) {
                end_work();
                if (!begin_work()) break;
            }
            stages_.keys.wait_until_full();
            await_turn();
            start_scores();
            start_sums(adds);
            pass_turn();
            hopper::wgmma_wait<1>();
            take_softmax(ends_work);
            // Without a branch between them, ptxas would wait for the sums before it takes the exponentials.
            if (ends_work) {
                gpu::keep_apart<0>();
                finish_sums(2);
                round_weights();
                write_sums();
            } else {
                gpu::keep_apart<1>();
                finish_sums(2);
                round_weights();
            }
            adds = !ends_work;
        }
        start_sums(adds);
        finish_sums(1);
        write_sums();
        // So that no barrier is left half full.
        if (group() == 0) await_turn();
    }

private:
    static constexpr HopperShape shape = Stages<Spec>::shape;
    static constexpr int depth = 16, lanes_of_query = 4;
    using Element = element_t<Spec::type>;
    using Scores = HeldScores<Spec::type, shape.keys, 2, lanes_of_query, 1>;

    // The barriers from 1 on pass the turn, and the next ones are each warpgroup's own.
    static CK_DEVICE void await_turn() {
        if constexpr (shape.groups > 1) hopper::sync_threads_at<2 * hopper::group_size>(1 + group());
    }
    static CK_DEVICE void pass_turn() {
        if constexpr (shape.groups > 1) hopper::arrive_at<2 * hopper::group_size>(1 + (group() + 1U) % shape.groups);
    }

    /// The place in the tile of the first or second of this thread's queries.
    static CK_DEVICE int row(int own) {
        const int thread = hopper::fresh_thread_index();
        return thread / hopper::warp_size * 16 + thread % hopper::warp_size / lanes_of_query + 8 * own;
    }
    static CK_DEVICE int part() { return hopper::fresh_thread_index() % lanes_of_query; }

    // Registers are scarce, so these are worked out when they are needed.
    static CK_DEVICE int group() { return shape.groups == 1 ? 0 : hopper::fresh_thread_index() / hopper::group_size; }
    CK_DEVICE auto queries() const { return stages_.queries(number_); }
    CK_DEVICE int earlier_stage(int steps) const {
        const int stage = stages_.keys.stage() - steps;
        return stage < 0 ? stage + shape.stages : stage;
    }

    CK_DEVICE bool begin_work() {
        queries().wait_until_full();
        const Work& work = stages_.work(number_);
        block_ = hopper::uniform(work.blocks.first);
        end_block_ = hopper::uniform(work.blocks.end);
        const Span plain = Scores::plain_blocks(params_, work);
        plain_blocks_ = {hopper::uniform(plain.first), hopper::uniform(plain.end)};
        running_[0] = running_[1] = {};
        return block_ < end_block_;
    }

    CK_DEVICE void start_scores() {
        using Text = hopper::WgmmaText<shape.keys, Spec::type, true, true>;
        const hopper::SharedAddress q = hopper::uniform(queries().data() +
                                                        group() * hopper::wgmma_rows * slab_row_bytes),
                                    k = hopper::uniform(stages_.keys.data());
        hopper::wgmma_fence();
        CK_UNROLL
        for (int column = 0; column < shape.head; column += depth) {
            const int slab = column / slab_columns, within = column % slab_columns * int{sizeof(Element)};
            hopper::Wgmma<shape.keys>::template issue<Text>(
                scores_[0], describe(q, slab * shape.rows * slab_row_bytes + within),
                describe(k, slab * shape.keys * slab_row_bytes + within), column > 0);
        }
        hopper::wgmma_commit();
    }

    /// The scores must have been waited for. If they begin a work, the factors are still those of the one before.
    CK_DEVICE void take_softmax(bool begins_work) {
        hopper::pin(scores_);
        stages_.keys.release(stages_.keys.stage());
        stages_.keys.advance();
        if (block_ + 1 == end_block_) queries().release(queries().stage());
        const auto scores_of = [&](int own) CK_INLINE_LAMBDA {
            return [this, own](int i) CK_INLINE_LAMBDA -> float& { return scores_[0][i / 2 * 4 + own * 2 + i % 2]; };
        };
        if (!plain_blocks_.has(block_)) {
            CK_UNROLL
            for (int own = 0; own < 2; ++own)
                Scores::bias_and_mask(params_, stages_.work(number_), row(own), part(), block_, scores_of(own));
        }
        CK_UNROLL
        for (int own = 0; own < 2; ++own) {
            const float factor = Scores::raise(params_, running_[own], scores_of(own));
            factors_[own] = begins_work ? factors_[own] : factor;
        }
        CK_UNROLL
        for (int own = 0; own < 2; ++own)
            running_[own].template weigh<Scores::count>(scores_of(own), params_.exponent_scale());
        hopper::pin(scores_);
    }

    CK_DEVICE void round_weights() {
        CK_UNROLL
        for (int i = 0; i < shape.keys / 4; ++i)
            weights_[i / 4][i % 4] = narrow_pair<Spec::type>(scores_[0][2 * i], scores_[0][2 * i + 1]);
        hopper::pin_operands(weights_);
    }

    /// A weight of 0 would not hide a NaN in a stale row. Each warpgroup clears them all, so none waits for another.
    CK_DEVICE void await_values() {
        stages_.keys.wait_until_full();
        stages_.keys.advance();
        if (!clears_stale_ || plain_blocks_.has(block_)) return;
        const Span live = stages_.work(number_).live;
        const int start = block_ * shape.keys;
        if (live.first <= start && live.end >= start + shape.keys) return;
        using Vector = Pack<std::uint32_t, 4>;
        constexpr int per_row = slab_row_bytes / Vector::bytes;
        auto* const vectors =
            reinterpret_cast<Vector*>(stages_.shared + shape.stages_offset + earlier_stage(1) * shape.stage_bytes);
        CK_NO_UNROLL
        for (int i = hopper::fresh_thread_index() % hopper::group_size; i < shape.value_slabs * shape.keys * per_row;
             i += hopper::group_size) {
            if (!live.has(start + i / per_row % shape.keys)) vectors[i] = {};
        }
        hopper::publish_shared_writes();
        hopper::sync_threads_at<hopper::group_size>(1 + shape.groups + group());
    }

    CK_DEVICE void start_sums(bool adds) {
        using Text = hopper::WgmmaText<shape.values, Spec::type, true, false>;
        const hopper::SharedAddress values =
            hopper::uniform(stages_.base + shape.stages_offset + earlier_stage(1) * shape.stage_bytes);
        hopper::wgmma_fence();
        CK_UNROLL
        for (int step = 0; step < shape.keys / depth; ++step)
            hopper::WgmmaFromRegisters<shape.values>::template issue<Text, false>(
                sums_[0], weights_[step], describe(values, step * depth * slab_row_bytes, shape.keys * slab_row_bytes),
                step > 0 || adds);
        hopper::wgmma_commit();
    }

    /// The ring has moved on by `steps` since their values.
    CK_DEVICE void finish_sums(int steps) {
        hopper::wgmma_wait<0>();
        hopper::pin(sums_);
        stages_.keys.release(earlier_stage(steps));
        CK_UNROLL
        for (int i = 0; i < shape.values / 2; ++i) sums_[0][i] *= factors_[i / 2 % 2];
        hopper::pin(sums_);
    }

    /// Its weights are complete, though its sums lack their last block.
    CK_DEVICE void end_work() {
        const Work& work = stages_.work(number_++);
        CK_UNROLL
        for (int own = 0; own < 2; ++own) {
            const Running total = Scores::total_of(running_[own]);
            const Query query = params_.query_at(work, row(own));
            if (query.position < work.positions.end && part() == 0) total.write(params_, work, query);
            factors_[own] = params_.is_split() ? 1 : total.weight == 0 ? 0 : reciprocal(total.weight);
        }
    }

    /// Among the four lanes of a query, word i of lane j becomes word j of lane i.
    static CK_DEVICE void transpose(Pack<Element, 8>& vector, int lane) {
        CK_UNROLL
        for (int turn = 0; turn < 4; ++turn) {
            const int distance = 1 + turn / 2, low = turn % 2 * (3 - distance);
            std::uint32_t &first = vector.words[low], &second = vector.words[low + distance];
            const bool is_upper = (lane & distance) != 0;
            const std::uint32_t received = gpu::exchange_lanes(is_upper ? first : second, distance);
            first = is_upper ? received : first;
            second = is_upper ? second : received;
        }
    }

    /// Those of the work that has ended.
    CK_DEVICE void write_sums() const {
        const Work& work = stages_.work(number_ - 1);
        CK_UNROLL
        for (int own = 0; own < 2; ++own) {
            const Query query = params_.query_at(work, row(own));
            const bool exists = query.position < work.positions.end;
            const int lane = part(), columns = exists ? params_.value_dim : 0;
            const auto sum = [&](int eight, int i) CK_INLINE_LAMBDA { return sums_[0][eight * 4 + own * 2 + i]; };
            if (params_.is_split()) {
                float* const to = params_.partial(work.sequence, exists ? query : Query{}, work.split) + 2 * lane;
                CK_UNROLL
                for (int eight = 0; eight < shape.values / 8; ++eight) {
                    if (8 * eight < columns) Pack<float, 2>{{sum(eight, 0), sum(eight, 1)}}.store(to + 8 * eight);
                }
                continue;
            }
            Element* const to = params_.row_of<Element>(params_.out, work.queries, exists ? query : Query{}) + 8 * lane;
            CK_UNROLL
            for (int first = 0; first < shape.values / 8; first += lanes_of_query) {
                auto vector =
                    round_to_pack<Spec::type, 8>([&](int i) CK_INLINE_LAMBDA { return sum(first + i / 2, i % 2); });
                transpose(vector, lane);
                if (8 * (first + lane) < columns) vector.or_zeros(factors_[own] != 0).store(to + 8 * first);
            }
        }
    }

    const Params& params_;
    bool clears_stale_;
    Stages<Spec> stages_;
    /// The work and the block whose scores were started last.
    unsigned number_ = 0;
    int block_ = 0, end_block_ = 0;
    Span plain_blocks_{};
    Running running_[2];
    /// What the sums are multiplied by, once the product in flight has been added.
    float factors_[2]{};
    float scores_[1][shape.keys / 2], sums_[1][shape.values / 2];
    std::uint32_t weights_[shape.keys / depth][4];
};

}  // namespace ck::detail::attention
