#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "ck/instances/signature.hpp"

namespace ck {

namespace detail {

struct ByteAxis {
    std::int64_t length, stride;

    friend bool operator==(ByteAxis left, ByteAxis right) {
        return left.length == right.length && left.stride == right.stride;
    }
};

/// What the operator-neutral code needs to know about a tensor to check a pointer or allocate a stand-in.
struct TensorExtent {
    const char* name = "";
    std::size_t bytes = 0;  // from the first element to just past the last
    int alignment = 1;
    /// The operator's axes in its own order, and last the bytes of one element. An axis of length 1 has a stride of 0.
    std::vector<ByteAxis> axes{};
};

/// Each operator derives its geometry from this.
struct ProblemData {
    Signature signature;
    Signature kernel_signature;      // the signature of the instances that run it
    bool exchanges_a_and_b = false;  // true if the kernel's A is the caller's B
    TensorExtent a, b, out;          // as the caller names them
    SmallList<TensorExtent, max_d_tensors> ds;
    TensorExtent indices;
    /// The products in the longest sum, if they are integers. Otherwise 0.
    std::int64_t integer_depth = 0;
    /// Of a grouped problem. It has no tensors of its own, and `out.bytes` is that of its largest output.
    std::vector<std::shared_ptr<const ProblemData>> groups;
};

}  // namespace detail

/// A signature with sizes and strides that have been validated. Made by an operator's make_problem. Cheap to copy.
class Problem {
public:
    explicit Problem(std::shared_ptr<const detail::ProblemData> data) : data_(std::move(data)) {}

    const Signature& signature() const { return data_->signature; }

    /// True if the output has no elements, so that a launch does nothing.
    bool empty() const { return data_->out.bytes == 0; }

    const detail::ProblemData& data() const { return *data_; }

private:
    std::shared_ptr<const detail::ProblemData> data_;
};

}  // namespace ck
