#pragma once

namespace ck::tensor_operation::device {

/// Which axes a kernel template of Composable Kernel pads. Programs name it, but no operator here takes it.
enum class GemmSpecialization {
    Default,
    MPadding,
    NPadding,
    KPadding,
    MNPadding,
    MKPadding,
    NKPadding,
    MNKPadding,
    OPadding,
    MOPadding,
    NOPadding,
    KOPadding,
    MNOPadding,
    MKOPadding,
    NKOPadding,
    MNKOPadding,
};

}  // namespace ck::tensor_operation::device
