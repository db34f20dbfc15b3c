// The epilogue of the swapped GEMM. The sums are transposed through shared memory, where the blocks of the other slices
// can read them too. Each of those adds up some rows, in the order of K, and finishes them.
#pragma once

#include "ck/kernel/arch/hopper/cluster.hpp"
#include "ck/kernel/gemm/output.hpp"
#include "ck/kernel/gemm/swapped/ring.hpp"

namespace ck::detail::swapped {

template <class Spec>
class Writer {
    using Own = hopper::Tiles<Transposed<Spec>>;
    using Output = typename Spec::Output;
    using Out = typename Output::Out;
    using Vector = Pack<float, stored_width>;
    static constexpr int pitch = sum_pitch(Spec::config.tile), threads_across = Spec::config.tile.n / stored_width;
    static constexpr int rows_at_once = Own::shape.consumer_groups * hopper::group_size / threads_across;
    static constexpr int most_rows = Spec::config.tile.m / rows_at_once;  // of a thread

public:
    /// Starts loading the bias.
    CK_DEVICE Writer(const Params& params, std::byte* shared)
        : params_(params), sums_(reinterpret_cast<float*>(shared + barrier_bytes)), bias_(bias_of(params)) {}

    CK_DEVICE void deposit(const typename Own::Sums& sums, int warp) const {
        using namespace hopper;
        const int lane = fresh_lane_index();
        const int first_column =
            warp / warps_per_group * Own::shape.row_steps * wgmma_rows + warp % warps_per_group * warp_rows + lane / 4;
        float* const own = sums_ + lane % 4 * 2 * pitch + first_column;
        CK_UNROLL
        for (int step = 0; step < Own::shape.row_steps; ++step) {
            CK_UNROLL
            for (int i = 0; i < Own::tile_n / 2; ++i)
                own[(i / 4 * 8 + i % 2) * pitch + step * wgmma_rows + i / 2 % 2 * 8] = sums[step][i];
        }
    }

    /// A warp runs alone here, so a test costs it dozens of cycles. The common case has a loop of its own.
    CK_DEVICE void finish() const {
        using Form = FusedSteps::Form;
        FusedSteps steps = params_.output.epilogue.template as<FusedSteps>();
        if (params_.slices > 1 || steps.form == Form::general) return finish_rows<smaller(most_rows, 4), true>(steps);
        steps.form = steps.form == Form::plain ? Form::plain : Form::clamped;
        finish_rows<ceil_div(most_rows, ceil_div(most_rows, 10)), false>(steps);
    }

private:
    /// A thread takes `Batch` rows at a time.
    template <int Batch, bool MayHaveSlices>
    CK_DEVICE void finish_rows(const FusedSteps& steps) const {
        const Cut &rows = params_.rows, &columns = params_.columns;
        const int entry = hopper::cluster_index_z(), column = column_of(params_), top = rows.start_of(blockIdx.x);
        const int first = blockIdx.x * rows.side + hopper::place_in_cluster().z * params_.finished_rows;
        const int end = smaller(first + params_.finished_rows, rows.end_of(blockIdx.x));
        // Where a tile was moved back, its neighbour writes what they share.
        if (column < int(blockIdx.y) * columns.side || column >= columns.end_of(blockIdx.y)) return;
        const float* const own = sums_ + gpu::thread_index() % threads_across * stored_width;
        const OutputRef& output = params_.output;
        CK_NO_UNROLL
        for (int row = first + gpu::thread_index() / threads_across; row < end; row += Batch * rows_at_once) {
            const auto exists = [&](int i) { return i * rows_at_once < end - row; };
            const float* const sums = own + (row - top) * pitch;
            Vector values[Batch] = {};
            if (MayHaveSlices && params_.slices > 1) {
                add_slices(values, sums, exists);
            } else {
                CK_UNROLL
                for (int i = 0; i < Batch; ++i) {
                    if (exists(i)) values[i] = Vector::load(sums + i * rows_at_once * pitch);
                }
            }
            CK_UNROLL
            for (Vector& value : values) value = bias_.added_to(value, output.epilogue);
            const auto results =
                gpu::finish_fusion<Out::type>(steps, values, [&]<class Term>(Term, int term) CK_INLINE_LAMBDA {
                    Packs<Term, stored_width, Batch> ds;
                    CK_UNROLL
                    for (int i = 0; i < Batch; ++i)
                        ds.items[i] = load_term<Term>(term, {entry, smaller(row + i * rows_at_once, end - 1), column});
                    return ds;
                });
            auto* to = gpu::as_global(output.at<Out>(entry, row, column));
            CK_UNROLL
            for (int i = 0; i < Batch; ++i, to += rows_at_once * output.out.ld) {
                if (exists(i)) results.items[i].store(to);
            }
        }
    }

    static CK_DEVICE int column_of(const Params& params) {
        return params.columns.start_of(blockIdx.y) + gpu::thread_index() % threads_across * stored_width;
    }

    static CK_DEVICE const void* bias_of(const Params& params) {
        if (!gpu::has_bias<Output>(params.output.epilogue)) return nullptr;
        gpu::wait_for_previous_kernel();
        const int column = smaller(column_of(params), params.columns.length - stored_width);
        return gpu::bias_at<Output>(params.output, {hopper::cluster_index_z(), 0, column});
    }

    template <int Batch, class Exists>
    CK_DEVICE void add_slices(Vector (&totals)[Batch], const float* first, Exists exists) const {
        constexpr int slices_at_once = 4;
        const auto address = static_cast<SharedAddress>(__cvta_generic_to_shared(first));
        const dim3 place = hopper::place_in_cluster();
        const int first_rank = place.x + place.y * params_.neighbours.m;
        CK_NO_UNROLL
        for (int done = 0; done < params_.slices; done += slices_at_once) {
            Vector parts[slices_at_once * Batch] = {};
            CK_UNROLL
            for (int i = 0; i < slices_at_once * Batch; ++i) {
                if (const int slice = done + i / Batch; slice < params_.slices && exists(i % Batch)) {
                    parts[i] = hopper::load_from_block(first_rank + slice * params_.neighbours.size(),
                                                       address + i % Batch * rows_at_once * pitch * sizeof(float));
                }
            }
            CK_UNROLL
            for (int i = 0; i < slices_at_once * Batch * stored_width; ++i)
                totals[i / stored_width % Batch].words[i % stored_width] += parts[i / stored_width][i % stored_width];
        }
    }

    template <class Term>
    CK_DEVICE Pack<Term, stored_width> load_term(int term, gpu::MatrixIndex at) const {
        const MatrixRef& d = params_.output.ds[term];
        return Pack<Term, stored_width>::load(gpu::as_global(static_cast<const Term*>(d.data)) +
                                              at.entry * d.batch_stride + at.row * d.ld + at.column);
    }

    const Params& params_;
    float* sums_;
    gpu::Bias<Output, stored_width> bias_;
};

}  // namespace ck::detail::swapped
