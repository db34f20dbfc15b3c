// A shape as named lists of numbers, which is how the C API describes every operator's.
#pragma once

#include <map>
#include <set>
#include <string>

#include "ck/instances/window.hpp"

namespace ck::detail {

int checked_alignment(const std::string& tensor, std::int64_t value);

class ShapeFields {
public:
    void set(const std::string& name, Sizes values);

    /// Empty if it was not given.
    Sizes list(const std::string& name);
    std::int64_t number(const std::string& name);
    std::int64_t number(const std::string& name, std::int64_t fallback);
    /// From `<tensor>_strides` and `<tensor>_alignment`.
    TensorStorage storage(const std::string& tensor);
    /// From `lengths_name`, strides, dilations, left_pads and right_pads.
    Window window(const std::string& lengths_name);

    /// Throws, listing those that were asked for, if another was given.
    void require_all_known() const;

private:
    std::map<std::string, Sizes> given_;
    std::set<std::string> known_;
};

}  // namespace ck::detail
