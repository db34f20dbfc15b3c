// The contractions, used as Composable Kernel's clients use them.
#include <functional>
#include <set>

#include "ck/library/tensor_operation_instance/gpu/batched_gemm_bias_permute.hpp"
#include "ck/library/tensor_operation_instance/gpu/contraction_bilinear.hpp"
#include "ck/library/tensor_operation_instance/gpu/contraction_scale.hpp"
#include "ck/library/utility/numeric.hpp"
#include "ck/tensor_operation/gpu/device/device_batched_contraction_multiple_d.hpp"
#include "support/typed_client.hpp"
#include "support/typed_convs.hpp"

namespace ck::test {
namespace {

class TypedContractions : public TypedClient {
protected:
    using List = std::vector<index_t>;

    struct Lists {
        List lengths, strides;

        std::size_t span() const {
            std::size_t last = 0;
            for (std::size_t i = 0; i < lengths.size(); ++i)
                last += std::size_t(lengths[i] - 1) * std::max(strides[i], 0);
            return last + 1;
        }
        index_t count(std::size_t first = 0) const {
            return accumulate_n<index_t>(lengths.data() + first, lengths.size() - first, 1, std::multiplies<>{});
        }
        /// Of the element with this number, if the last axis runs fastest.
        std::size_t place(index_t number) const {
            std::size_t offset = 0;
            for (std::size_t i = lengths.size(); i-- > 0; number /= lengths[i])
                offset += std::size_t(number % lengths[i]) * strides[i];
            return offset;
        }
    };

    struct Tensors {
        Lists a, b, d, e;
    };

    /// Checks alpha * sum + beta * d on every entry, and that the gaps of E are left alone.
    template <class Op, class T, class Functor>
    static void expect_contraction(const Tensors& lists, std::array<index_t, 3> g_m_n_ranks, Functor functor,
                                   float alpha, float beta) {
        const Mirrored<T> a(lists.a.span(), 1), b(lists.b.span(), 2), d(lists.d.span(), 3), e(lists.e.span(), 4);
        const auto [g_rank, m_rank, n_rank] = g_m_n_ranks;
        const index_t k = lists.b.count(g_rank + n_rank), n = lists.e.count(g_rank + m_rank),
                      m = lists.e.count(g_rank) / n;
        Floats expected = e.values;
        for (index_t i = 0; i < lists.e.count(); ++i) {
            float sum = 0;
            for (index_t step = 0; step < k; ++step)
                sum += a[lists.a.place(i / n * k + step)] * b[lists.b.place((i / n / m * n + i % n) * k + step)];
            expected[lists.e.place(i)] = alpha * sum + beta * d[lists.d.place(i)];
        }
        const Mirrored<T> before(e.values);
        const auto make = [&](Op& op) {
            throw_on_failure(hipMemcpy(e.data(), before.data(), e.buffer.size(), hipMemcpyDeviceToDevice),
                             "resetting E");
            std::array<const void*, Op::NumDTensor> ds{};
            std::array<List, Op::NumDTensor> ds_lengths, ds_strides;
            ds.fill(d.data());
            ds_lengths.fill(lists.d.lengths);
            ds_strides.fill(lists.d.strides);
            return op.MakeArgumentPointer(a.data(), b.data(), ds, e.data(), lists.a.lengths, lists.a.strides,
                                          lists.b.lengths, lists.b.strides, ds_lengths, ds_strides, lists.e.lengths,
                                          lists.e.strides, P{}, P{}, functor);
        };
        run_each(entries_of<Op>(), make,
                 [&] { EXPECT_TRUE(e.holds(expected, std::is_same_v<T, BF16> ? 0x1p-8F : 0)); });
    }

    /// Rows have gaps, so that neither the axes of N merge nor those of K.
    static Tensors padded(bool is_m_contiguous, bool is_n_contiguous) {
        const Lists out{{3, 16, 4, 8}, {1024, 64, 16, 1}};
        return {{{3, 16, 4, 8}, is_m_contiguous ? List{16, 1, 384, 48} : out.strides},
                {{4, 8, 4, 8}, is_n_contiguous ? List{8, 1, 256, 32} : out.strides},
                out,
                out};
    }

    template <class T, class Compute = T>
    static void expect_both_epilogues(const Tensors& lists) {
        expect_contraction<DeviceContractionMultipleD<2, 2, 2, T, T, Tuple<>, T, P, P, Scale, Compute>, T>(
            lists, {0, 2, 2}, Scale{1.5F}, 1.5F, 0);
        expect_contraction<DeviceContractionMultipleD<2, 2, 2, T, T, Tuple<T>, T, P, P, Bilinear, Compute>, T>(
            lists, {0, 2, 2}, Bilinear{0.5F, -2}, 0.5F, -2);
    }
};

TEST_F(TypedContractions, OneListTakesEveryContiguousSide) {
    for (const int layout : {0, 1, 2, 3}) {
        expect_both_epilogues<F32>(padded(layout >= 2, layout % 2 == 1));
        expect_both_epilogues<F64>(padded(layout >= 2, layout % 2 == 1));
    }
}

TEST_F(TypedContractions, EveryComputeTypeHasInstances) {
    const Tensors lists = padded(false, false);
    expect_both_epilogues<F32, F16>(lists);
    expect_both_epilogues<F32, BF16>(lists);
    expect_both_epilogues<F64, F32>(lists);
    expect_both_epilogues<F16, F32>(lists);
    expect_both_epilogues<BF16, F32>(lists);
}

TEST_F(TypedContractions, ShortListsAreFilledUpToSixAxes) {
    const Lists a{{2, 3, 4, 1, 1, 1, 5, 2, 1, 1, 1, 1}, {1, 10, 30, 1, 0, -1, 2, 120, 1, 1, 1, 1}},
        b{{7, 1, 1, 1, 1, 1, 5, 2, 1, 1, 1, 1}, {2, 0, 0, 0, 0, 0, 14, 1, 0, 0, 0, 0}},
        e{{2, 3, 4, 1, 1, 1, 7, 1, 1, 1, 1, 1}, {84, 1, 21, 1, 1, 1, 3, 1, 1, 1, 1, 1}};
    expect_contraction<DeviceContractionMultipleD<6, 6, 6, F32, F32, F32_Tuple, F32, P, P, Bilinear>, F32>(
        {a, b, e, e}, {0, 6, 6}, Bilinear{2, 1}, 2, 1);
}

TEST_F(TypedContractions, ABatchWithABiasIsContiguousAlongM) {
    using Op = DeviceBatchedContractionMultipleD<1, 2, 3, 1, F16, F16, F16_Tuple, F16, P, P, Add>;
    const List out{2, 4, 16, 3, 2, 8};
    const Tensors lists{{{2, 4, 16, 24}, {1536, 384, 24, 1}},
                        {{2, 3, 2, 8, 24}, {1152, 384, 192, 24, 1}},
                        {out, {48, 0, 0, 16, 8, 1}},
                        {out, {3072, 256, 1, 1024, 128, 16}}};
    expect_contraction<Op, F16>(lists, {1, 2, 3}, Add{}, 1, 1);

    std::set<std::string> names;
    for (const auto& op : entries_of<Op>()) EXPECT_TRUE(names.insert(op->GetTypeString()).second);
}

TEST_F(TypedContractions, ListsThatDisagreeAreRefused) {
    const auto entries = entries_of<DeviceContractionMultipleD<1, 1, 1, F32, F32, Tuple<>, F32, P, P, Scale>>();
    auto& op = *entries.at(0);
    const auto make = [&](const List& b_lengths, const List& e_strides) {
        return op.MakeArgumentPointer(nullptr, nullptr, {}, nullptr, {2, 3}, {3, 1}, b_lengths, {3, 1}, {}, {}, {2, 4},
                                      e_strides, {}, {}, Scale{});
    };
    EXPECT_TRUE(op.IsSupportedArgument(make({4, 3}, {4, 1}).get()));
    EXPECT_TRUE(refuses(op, make({3, 4}, {4, 1}), "the lengths of B are 3,4"));
    EXPECT_TRUE(refuses(op, make({4}, {4, 1}), "B has 1 lengths"));
    EXPECT_TRUE(refuses(op, make({4, 3}, {4, 0}), "overlap"));
}

}  // namespace
}  // namespace ck::test
