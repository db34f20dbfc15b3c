// The library's number formats, against the profiler's separate reading of their definitions.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "ck/utility/type_convert.hpp"
#include "core/device/number_format.hpp"

namespace ck::test {
namespace {

// The parameter is wrapped because libstdc++ 12 has no typeid for _Float16.
template <class Wrapped>
class Conversions : public testing::Test {
protected:
    using Scalar = typename Wrapped::type;
    using Bits = std::conditional_t<sizeof(Scalar) == 2, std::uint16_t, std::uint8_t>;
    static constexpr int count = 1 << (8 * sizeof(Scalar));

    static double defined_value(int bits) {
        const auto stored = static_cast<Bits>(bits);
        return profiler::read_element(&stored, data_type_of_v<Scalar>, 0);
    }
    static int rounded(float value) {
        Scalar scalar{};
        detail::assign_rounded(scalar, value);
        return std::bit_cast<Bits>(scalar);
    }
};

template <class... Scalars>
using WrappedTypes = testing::Types<std::type_identity<Scalars>...>;
using SmallFloats = WrappedTypes<half_t, bhalf_t, f8_ocp_t, bf8_ocp_t, f8_fnuz_t, bf8_fnuz_t>;
TYPED_TEST_SUITE(Conversions, SmallFloats, );

TYPED_TEST(Conversions, EveryBitPatternWidensExactly) {
    for (int bits = 0; bits < TestFixture::count; ++bits) {
        const auto wide =
            type_convert<float>(std::bit_cast<typename TypeParam::type>(static_cast<typename TestFixture::Bits>(bits)));
        const double defined = TestFixture::defined_value(bits);
        ASSERT_TRUE(wide == defined || (std::isnan(wide) && std::isnan(defined))) << bits;
    }
}

TYPED_TEST(Conversions, RoundToNearestWithTiesToEven) {
    for (int low = 0; low + 1 < TestFixture::count / 2 && std::isfinite(TestFixture::defined_value(low + 1)); ++low) {
        const auto middle =
            static_cast<float>((TestFixture::defined_value(low) + TestFixture::defined_value(low + 1)) / 2);
        ASSERT_EQ(TestFixture::rounded(std::nextafter(middle, 0.0F)), low);
        ASSERT_EQ(TestFixture::rounded(middle), low + low % 2);
        ASSERT_EQ(TestFixture::rounded(std::nextafter(middle, INFINITY)), low + 1);
    }
    EXPECT_TRUE(std::isnan(TestFixture::defined_value(TestFixture::rounded(NAN))));
}

TEST(TypeConvert, FollowsComposableKernelAtTheEdges) {
    EXPECT_EQ(type_convert<float>(type_convert<bhalf_t>(259.0F)), 260);
    EXPECT_EQ(type_convert<float>(type_convert<bhalf_t>(257.0F)), 256);
    EXPECT_EQ(type_convert<float>(bf16_convert_rtn<bhalf_t>(259.0F)), 260);
    EXPECT_EQ(type_convert<float>(type_convert<half_t>(1e6F)), INFINITY);
    EXPECT_EQ(type_convert<float>(type_convert<f8_ocp_t>(-1e6F)), -448);
    EXPECT_EQ(type_convert<float>(type_convert<f8_fnuz_t>(1e6F)), 240);
    EXPECT_EQ(type_convert<std::int8_t>(300), 44);
}

}  // namespace
}  // namespace ck::test
