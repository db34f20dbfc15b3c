// The small helpers that Composable Kernel's clients include.
#include <gtest/gtest.h>

#include "ck/host_utility/hip_check_error.hpp"
#include "ck/library/utility/host_tensor.hpp"
#include "ck/tensor_operation/gpu/device/gemm_specialization.hpp"
#include "ck/tensor_operation/gpu/element/binary_element_wise_operation.hpp"

namespace ck::test {
namespace {

static_assert(Sequence<4, 64, 1>::Size() == 3 && Sequence<4, 64, 1>::At(1) == 64);
static_assert(static_cast<int>(tensor_operation::device::GemmSpecialization::MNKPadding) == 7);
static_assert(sizeof(bhalf16_t) == 16 * sizeof(bhalf_t) && sizeof(pk_i4_t) == 1);

TEST(TypedUtilities, AFailedCallThrows) {
    EXPECT_NO_THROW(::hip_check_error(hipSuccess));
    EXPECT_THROW(ck::hip_check_error(hipErrorInvalidValue), std::runtime_error);
}

TEST(TypedUtilities, ADescriptorIsPackedUnlessItHasStrides) {
    const std::array<index_t, 3> lengths{2, 3, 4};
    std::array<index_t, 3> strides{};
    ck::ranges::copy(::HostTensorDescriptor(lengths).GetStrides(), strides.begin());
    EXPECT_EQ(strides, (std::array{12, 4, 1}));
    EXPECT_EQ(accumulate_n<std::size_t>(lengths.begin() + 1, 2, 1, std::multiplies<>()), 12);
    EXPECT_EQ(HostTensorDescriptor({2, 3}).GetElementSize(), 6);
    EXPECT_EQ(HostTensorDescriptor({2, 3}, {10, 1}).GetElementSpaceSize(), 13);
    EXPECT_THROW(HostTensorDescriptor({2, 3}, {1}), std::runtime_error);
}

template <class T>
void expect_limits(float least, float largest) {
    EXPECT_EQ(type_convert<float>(NumericLimits<T>::Min()), least);
    EXPECT_EQ(type_convert<float>(NumericLimits<T>::Max()), largest);
    const T lowest = NumericLimits<T>::Lowest(), nan = NumericLimits<T>::QuietNaN();
    EXPECT_EQ(type_convert<float>(lowest), -largest);
    EXPECT_TRUE(std::isnan(type_convert<float>(nan)));
}

TEST(TypedUtilities, EachTypeHasItsLimits) {
    expect_limits<float>(FLT_MIN, FLT_MAX);
    expect_limits<half_t>(0x1p-14F, 65504);
    expect_limits<bhalf_t>(FLT_MIN, 0x1.fep127F);
    expect_limits<f8_ocp_t>(0x1p-6F, 448);
    expect_limits<bf8_ocp_t>(0x1p-14F, 57344);
    expect_limits<f8_fnuz_t>(0x1p-7F, 240);
    expect_limits<bf8_fnuz_t>(0x1p-15F, 57344);
}

}  // namespace
}  // namespace ck::test
