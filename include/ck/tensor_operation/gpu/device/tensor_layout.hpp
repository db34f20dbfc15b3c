// Layout tags. The letters of a convolution tag run from the slowest axis in memory to the fastest.
#pragma once

#include <ostream>
#include <type_traits>

#define CK_LAYOUT_TAG(Tag)                        \
    struct Tag : BaseTensorLayout {               \
        static constexpr const char* name = #Tag; \
    };
#define CK_LAYOUT_TAGS(Tag1d, Tag2d, Tag3d) CK_LAYOUT_TAG(Tag1d) CK_LAYOUT_TAG(Tag2d) CK_LAYOUT_TAG(Tag3d)

namespace ck::tensor_layout {

struct BaseTensorLayout {};

template <class Tag, std::enable_if_t<std::is_base_of_v<BaseTensorLayout, Tag>, int> = 0>
std::ostream& operator<<(std::ostream& stream, const Tag&) {
    return stream << Tag::name;
}

namespace gemm {
CK_LAYOUT_TAG(RowMajor)
CK_LAYOUT_TAG(ColumnMajor)
}  // namespace gemm

namespace convolution {
// Input
CK_LAYOUT_TAGS(NCW, NCHW, NCDHW)
CK_LAYOUT_TAGS(NWC, NHWC, NDHWC)
CK_LAYOUT_TAGS(GNCW, GNCHW, GNCDHW)
CK_LAYOUT_TAGS(GNWC, GNHWC, GNDHWC)
CK_LAYOUT_TAGS(NWGC, NHWGC, NDHWGC)
CK_LAYOUT_TAGS(NGCW, NGCHW, NGCDHW)
CK_LAYOUT_TAGS(G_NW_C, G_NHW_C, G_NDHW_C)
// Weight
CK_LAYOUT_TAGS(KCX, KCYX, KCZYX)
CK_LAYOUT_TAGS(KXC, KYXC, KZYXC)
CK_LAYOUT_TAGS(GKCX, GKCYX, GKCZYX)
CK_LAYOUT_TAGS(GKXC, GKYXC, GKZYXC)
CK_LAYOUT_TAGS(KXGC, KYXGC, KZYXGC)
CK_LAYOUT_TAGS(G_K_X_C, G_K_YX_C, G_K_ZYX_C)
// Output
CK_LAYOUT_TAGS(NKW, NKHW, NKDHW)
CK_LAYOUT_TAGS(NWK, NHWK, NDHWK)
CK_LAYOUT_TAGS(GNKW, GNKHW, GNKDHW)
CK_LAYOUT_TAGS(GNWK, GNHWK, GNDHWK)
CK_LAYOUT_TAGS(NWGK, NHWGK, NDHWGK)
CK_LAYOUT_TAGS(NGKW, NGKHW, NGKDHW)
CK_LAYOUT_TAGS(G_NW_K, G_NHW_K, G_NDHW_K)
// Without channels
CK_LAYOUT_TAGS(GNW, GNHW, GNDHW)
CK_LAYOUT_TAGS(NWG, NHWG, NDHWG)
CK_LAYOUT_TAGS(G_NW, G_NHW, G_NDHW)
// Bias
CK_LAYOUT_TAG(G_K)
CK_LAYOUT_TAG(G_C)
CK_LAYOUT_TAG(GC)
}  // namespace convolution

}  // namespace ck::tensor_layout

#undef CK_LAYOUT_TAGS
#undef CK_LAYOUT_TAG
