// Compiles the file CK_KERNEL_FILE once for each instruction set. That file defines a struct named CK_KERNEL_SET, and
// this makes it the base of cpu::CK_KERNEL_SET<Isa>.

namespace ck::detail::cpu {

template <Isa>
struct CK_KERNEL_SET;

namespace portable {
#include CK_KERNEL_FILE
}
template <>
struct CK_KERNEL_SET<Isa::portable> : portable::CK_KERNEL_SET {};

#ifdef __x86_64__

// clang-format off
CK_BEGIN_TARGET(CK_AVX2)
namespace avx2 {
#include CK_KERNEL_FILE
}
CK_END_TARGET
template <> struct CK_KERNEL_SET<Isa::avx2> : avx2::CK_KERNEL_SET {};

CK_BEGIN_TARGET(CK_AVX512)
namespace avx512 {
#include CK_KERNEL_FILE
}
CK_END_TARGET
template <> struct CK_KERNEL_SET<Isa::avx512> : avx512::CK_KERNEL_SET {};

CK_BEGIN_TARGET(CK_AVX512_BF16)
namespace avx512bf16 {
#include CK_KERNEL_FILE
}
CK_END_TARGET
template <> struct CK_KERNEL_SET<Isa::avx512bf16> : avx512bf16::CK_KERNEL_SET {};

CK_BEGIN_TARGET(CK_AVX512_VNNI)
namespace avx512vnni {
#include CK_KERNEL_FILE
}
CK_END_TARGET
template <> struct CK_KERNEL_SET<Isa::avx512vnni> : avx512vnni::CK_KERNEL_SET {};

// clang-format on

#endif

}  // namespace ck::detail::cpu

#undef CK_KERNEL_FILE
#undef CK_KERNEL_SET
