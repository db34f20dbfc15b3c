#include "core/shape_fields.hpp"

#include <climits>

#include "ck/instances/detail/text.hpp"

namespace ck::detail {

int checked_alignment(const std::string& tensor, std::int64_t value) {
    if (value < 0 || value > INT_MAX) reject(tensor, "_alignment is ", value, ", which is out of range");
    return static_cast<int>(value);
}

void ShapeFields::set(const std::string& name, Sizes values) {
    if (!given_.emplace(lower_case(name), std::move(values)).second) reject("the field ", name, " is given twice");
}

Sizes ShapeFields::list(const std::string& name) {
    known_.insert(name);
    const auto found = given_.find(name);
    return found == given_.end() ? Sizes{} : found->second;
}

std::int64_t ShapeFields::number(const std::string& name) {
    if (list(name).empty()) reject("the field ", name, " is missing");
    return number(name, 0);
}

std::int64_t ShapeFields::number(const std::string& name, std::int64_t fallback) {
    const Sizes values = list(name);
    if (values.size() > 1) reject("the field ", name, " has ", values.size(), " values but takes one");
    return values.empty() ? fallback : values[0];
}

TensorStorage ShapeFields::storage(const std::string& tensor) {
    return {list(tensor + "_strides"),
            checked_alignment(tensor, number(tensor + "_alignment", TensorStorage{}.alignment))};
}

Window ShapeFields::window(const std::string& lengths_name) {
    return {list(lengths_name), list("strides"), list("dilations"), list("left_pads"), list("right_pads")};
}

void ShapeFields::require_all_known() const {
    for (const auto& [name, values] : given_) {
        if (known_.contains(name)) continue;
        std::string names;
        for (const std::string& known : known_) names += " " + known;
        reject("unknown field '", name, "'; use one of:", names);
    }
}

}  // namespace ck::detail
