// Short names for the typed 3-D convolutions. It is C++17.
#pragma once

#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_backward_data_bilinear.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_backward_weight_scale.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_forward_scaleadd_ab.hpp"

namespace ck::test {

using namespace tensor_operation::device;
using namespace tensor_operation::device::instance;
using P = PassThrough;

template <class A, class B, class E, class Op = P, class Ds = Tuple<>, class DsLayout = Tuple<>, class... Computes>
using Forward =
    DeviceGroupedConvFwdMultipleABD<3, NDHWGC, GKZYXC, DsLayout, NDHWGK, A, B, Ds, E, P, P, Op, Computes...>;
template <class T, class Op = P, class Ds = Tuple<>, class DsLayout = Tuple<>, class... Computes>
using ForData =
    DeviceGroupedConvBwdDataMultipleD<3, NDHWGK, GKZYXC, DsLayout, NDHWGC, T, T, Ds, T, P, P, Op, Computes...>;
template <class T, class Wei, class Op = P, class Ds = Tuple<>, class DsLayout = Tuple<>, class... Computes>
using ForWeights =
    DeviceGroupedConvBwdWeightMultipleD<3, NDHWGC, GKZYXC, NDHWGK, DsLayout, T, Wei, T, Ds, P, Op, P, Computes...>;
template <class T, index_t Rank = 3>
using Merging = DeviceGroupedConvFwdMultipleABD<Rank, NDHWGC, GKZYXC, Tuple<>, NDHWGK, Tuple<T, T>, Tuple<T, T>,
                                                Tuple<>, T, ScaleAdd, ScaleAdd, P>;

}  // namespace ck::test
