// A warpgroup of the Hopper attention kernel, which has 64 queries of each tile.
//
// It starts the scores of one block together with the weighted values of the block before, and takes the softmax of
// the first while the second is multiplied. That goes on from one work into the next. The warpgroups start their
// products by turns, so that the softmax of one lies under the products of the others.
#pragma once

#include "ck/kernel/arch/hopper/descriptor.hpp"
#include "ck/kernel/attention/gpu/scores.hpp"
#include "ck/kernel/attention/hopper/results.hpp"

namespace ck::detail::attention {

template <class Spec>
class Consumer {
public:
    CK_DEVICE Consumer(const HopperParams& params, const Stages<Spec>& stages, int warp)
        : launch_(params), params_(params.all), stages_(stages), warp_(warp) {}

    CK_DEVICE void run() {
        if (!begin_work()) return;
        if (group() == shape.groups - 1) pass_turn();
        stages_.keys.wait_until_full();
        await_turn();
        start_scores();
        pass_turn();
        hopper::wgmma_wait<0>();
        take_softmax<false>(true);
        round_weights();

        bool adds = false;
        CK_NO_UNROLL
        while (true) {
            // Tests and jumps would take a sixth of the time of a block, so plain ones have a loop of their own.
            const int end_plain = smaller(plain_blocks_.end, shape.can_stage_results ? end_block_ : end_block_ - 1);
            CK_NO_UNROLL
            for (; block_ >= plain_blocks_.first && block_ + 1 < end_plain; ++block_, adds = true)
                step<true>(adds, false);
            if (launch_.clears_stale) clear_stale_values();
            const bool ends_work = ++block_ == end_block_;
            if (ends_work) ++number_;
            if (ends_work && !begin_work()) break;
            step<false>(adds, ends_work);
            adds = !ends_work;
        }
        start_sums(stages_.keys, adds);
        end_work();
        finish_sums(stages_.keys);
        scale_sums();
        write_sums();
        // So that no barrier is left half full.
        if (group() == 0) await_turn();
    }

private:
    static constexpr HopperShape shape = Stages<Spec>::shape;
    static constexpr int depth = 16;
    /// A row keeps its reference until a weight would pass 2 to this power. So the sums seldom need rescaling.
    static constexpr float headroom = 8;
    using Element = element_t<Spec::type>;
    using Own = Results<Spec>;
    using Scores = HeldScores<Spec::type, shape.keys, 2, Own::lanes_of_query, 1>;
    using KeyRing = typename Stages<Spec>::KeyRing;

    CK_DEVICE int group() const {
        return shape.groups == 1 ? 0 : static_cast<unsigned>(warp_) / hopper::warps_per_group;
    }

    // The barriers from 1 on pass the turn, and the next ones are each warpgroup's own.
    CK_DEVICE void await_turn() const {
        if constexpr (shape.groups > 1) hopper::sync_threads_at<2 * hopper::group_size>(1 + group());
    }
    CK_DEVICE void pass_turn() const {
        if constexpr (shape.groups > 1)
            hopper::arrive_at<2 * hopper::group_size>(group() == shape.groups - 1 ? 1 : 2 + group());
    }

    CK_DEVICE bool begin_work() {
        const auto queries = stages_.queries(number_);
        queries.wait_until_full();
        const Work& work = stages_.work(number_);
        block_ = hopper::uniform(work.blocks.first);
        end_block_ = hopper::uniform(work.blocks.end);
        plain_blocks_ = {hopper::uniform(work.plain.first), hopper::uniform(work.plain.end)};
        own_rows_ = hopper::uniform(work.positions.size() * params_.grid.pack.divisor() - 16 * warp_);
        own_queries_ = queries.data() + group() * hopper::wgmma_rows * slab_row_bytes;
        return block_ < end_block_;
    }

    /// The scores of a block, and the sums of the one before.
    template <bool IsPlain>
    CK_DEVICE void step(bool adds, bool ends_work) {
        const KeyRing values = stages_.keys;
        stages_.keys.advance();
        stages_.keys.wait_until_full();
        await_turn();
        start_scores();
        start_sums(values, adds);
        pass_turn();
        if (ends_work) end_work();
        hopper::wgmma_wait<1>();
        const bool rescales = take_softmax<IsPlain>(ends_work);
        // Without a branch between them, ptxas would wait for the sums before it takes the exponentials.
        if (rescales || ends_work) {
            gpu::keep_apart<0>();
            finish_sums(values);
            scale_sums();
            if (ends_work) write_sums();
        } else {
            gpu::keep_apart<1>();
            finish_sums(values);
        }
        round_weights();
    }

    CK_DEVICE void release_queries(unsigned number) const {
        const auto queries = stages_.queries(number);
        queries.release(queries.stage());
    }

    CK_DEVICE void start_scores() {
        using Text = hopper::WgmmaText<shape.keys, Spec::type, true, true>;
        // Else every descriptor would be kept from one block to the next, in more uniform registers than there are.
        const hopper::SharedAddress q = hopper::uniform(gpu::computed_once(static_cast<int>(own_queries_)));
        hopper::wgmma_fence();
        CK_UNROLL
        for (int column = 0; column < shape.head; column += depth) {
            const int slab = column / slab_columns, within = column % slab_columns * int{sizeof(Element)};
            hopper::Wgmma<shape.keys>::template issue<Text>(
                scores_[0], hopper::describe(q, slab * shape.rows * slab_row_bytes + within),
                hopper::describe(stages_.keys.data(), slab * shape.keys * slab_row_bytes + within), column > 0);
        }
        hopper::wgmma_commit();
    }

    /// The scores must have been waited for. Returns whether there are new factors. If the scores begin a work, the
    /// factors are still those of the one before.
    template <bool IsPlain>
    CK_DEVICE bool take_softmax(bool begins_work) {
        hopper::pin(scores_);
        stages_.keys.release(stages_.keys.stage());
        stages_.keys.advance();
        if (!IsPlain && !shape.can_stage_results && block_ + 1 == end_block_) release_queries(number_);
        if (!IsPlain && own_rows_ <= 0) return false;
        const auto scores_of = [&](int own) CK_INLINE_LAMBDA {
            return [this, own](int i) CK_INLINE_LAMBDA -> float& { return scores_[0][i / 2 * 4 + own * 2 + i % 2]; };
        };
        if (!IsPlain && !plain_blocks_.has(block_)) {
            CK_UNROLL
            for (int own = 0; own < 2; ++own)
                Scores::bias_and_mask(params_, stages_.work(number_), Own::row(own), Own::part(), block_,
                                      scores_of(own));
        }
        const float scale = params_.exponent_scale();
        float offsets[] = {running_[0].maximum * scale, running_[1].maximum * scale};
        const auto fits = [&](int own, float largest) CK_INLINE_LAMBDA {
            return (fmaf(largest, scale, -offsets[own]) <= headroom) & (fabsf(offsets[own]) < Running::largest_offset);
        };
        const auto surely_fits = [&](int own) CK_INLINE_LAMBDA {
            const auto score = scores_of(own);
            float bounds[2]{};
            CK_UNROLL
            for (int i = 0; i < Scores::count; i += 2)
                bounds[i / 2 % 2] = hopper::raise_positive(bounds[i / 2 % 2], score(i), score(i + 1));
            return fits(own, fmaxf(bounds[0], bounds[1]));
        };
        const bool rescales = begins_work || hopper::any_lane(!(surely_fits(0) & surely_fits(1)));
        if (rescales) {
            // Each row decides for itself, so its bits do not depend on its neighbours.
            CK_UNROLL
            for (int own = 0; own < 2; ++own) {
                const float largest = Scores::largest_of(Scores::own_largest(scores_of(own)));
                const float factor = running_[own].raise(fits(own, largest) ? minus_infinity : largest, scale);
                factors_[own] = begins_work ? factors_[own] : factor;
            }
            CK_UNROLL
            for (int own = 0; own < 2; ++own)
                offsets[own] = running_[own].template offset_for<Scores::count>(scores_of(own), scale);
        }
        CK_UNROLL
        for (int own = 0; own < 2; ++own)
            running_[own].template weigh<Scores::count>(scores_of(own), scale, offsets[own]);
        hopper::pin(scores_);
        return rescales;
    }

    CK_DEVICE void round_weights() {
        CK_UNROLL
        for (int i = 0; i < shape.keys / 4; ++i)
            weights_[i / 4][i % 4] = narrow_pair<Spec::type>(scores_[0][2 * i], scores_[0][2 * i + 1]);
        hopper::pin_operands(weights_);
    }

    /// A weight of 0 would not hide a NaN in a stale row. Each warpgroup clears them all, so none waits for another.
    CK_DEVICE void clear_stale_values() const {
        if (plain_blocks_.has(block_)) return;
        const Span live = stages_.work(number_).live;
        const int start = block_ * shape.keys;
        if (live.first <= start && live.end >= start + shape.keys) return;
        stages_.keys.wait_until_full();
        using Vector = Pack<std::uint32_t, 4>;
        constexpr int per_row = slab_row_bytes / Vector::bytes;
        auto* const vectors =
            reinterpret_cast<Vector*>(stages_.shared + shape.stages_offset + stages_.keys.stage() * shape.stage_bytes);
        CK_NO_UNROLL
        for (int i = hopper::fresh_thread_index() % hopper::group_size; i < shape.value_slabs * shape.keys * per_row;
             i += hopper::group_size) {
            if (!live.has(start + i / per_row % shape.keys)) vectors[i] = {};
        }
        hopper::publish_shared_writes();
        hopper::sync_threads_at<hopper::group_size>(1 + shape.groups + group());
    }

    CK_DEVICE void start_sums(const KeyRing& values, bool adds) {
        using Text = hopper::WgmmaText<shape.values, Spec::type, true, false>;
        values.wait_until_full();
        hopper::wgmma_fence();
        CK_UNROLL
        for (int step = 0; step < shape.keys / depth; ++step)
            hopper::WgmmaFromRegisters<shape.values>::template issue<Text, false>(
                sums_[0], weights_[step],
                hopper::describe(values.data(), step * depth * slab_row_bytes, shape.keys * slab_row_bytes),
                step > 0 || adds);
        hopper::wgmma_commit();
    }

    CK_DEVICE void finish_sums(const KeyRing& values) {
        hopper::wgmma_wait<0>();
        hopper::pin(sums_);
        values.release(values.stage());
    }

    CK_DEVICE void scale_sums() {
        CK_UNROLL
        for (int i = 0; i < shape.values / 2; ++i) sums_[0][i] *= factors_[i / 2 % 2];
        hopper::pin(sums_);
    }

    /// The weights of the work before are complete, though its sums lack their last block.
    CK_DEVICE void end_work() {
        const Work& work = stages_.work(number_ - 1);
        const Running totals[] = {Scores::total_of(running_[0]), Scores::total_of(running_[1])};
        CK_UNROLL
        for (int own = 0; own < 2; ++own) {
            factors_[own] = work.is_split() ? 1 : totals[own].weight == 0 ? 0 : reciprocal(totals[own].weight);
            running_[own] = {};
        }
        if (!work.is_split() && params_.lse.data == nullptr) return;
        // Two of a quad's lanes write a row each.
        const int own = Own::part(), row = Own::row(own);
        if (own < 2 && params_.query_at(work, row).position < work.positions.end)
            Running{own == 0 ? totals[0].maximum : totals[1].maximum, own == 0 ? totals[0].weight : totals[1].weight}
                .write(params_, work, row);
    }

    CK_DEVICE void write_sums() {
        // A row that has seen no key is 0, whatever v holds.
        if (hopper::any_lane((factors_[0] == 0) | (factors_[1] == 0))) [[unlikely]] {
            CK_UNROLL
            for (int i = 0; i < shape.values / 2; ++i) sums_[0][i] = factors_[i / 2 % 2] == 0 ? 0 : sums_[0][i];
        }
        const Work& work = stages_.work(number_ - 1);
        if (shape.can_stage_results && launch_.stages_results && !work.is_split()) {
            Own{sums_[0]}.stage(stages_.queries(number_ - 1).data());
        } else {
            Own{sums_[0]}.store(params_, work);
        }
        if constexpr (shape.can_stage_results) {
            __syncwarp();
            release_queries(number_ - 1);
        }
    }

    const HopperParams& launch_;
    const Params& params_;
    Stages<Spec> stages_;
    int warp_;
    /// The work and the block whose scores were started last.
    unsigned number_ = 0;
    int block_ = 0, end_block_ = 0;
    Span plain_blocks_{};
    int own_rows_ = 0;  // from the warp's first to the last that exists
    hopper::SharedAddress own_queries_ = 0;
    Running running_[2];
    /// What the sums are multiplied by, once the product in flight has been added.
    float factors_[2]{};
    float scores_[1][shape.keys / 2], sums_[1][shape.values / 2];
    std::uint32_t weights_[shape.keys / depth][4];
};

}  // namespace ck::detail::attention
