#pragma once

#include "c_api/boundary.hpp"
#include "core/shape_fields.hpp"

namespace ck::c {

detail::ShapeFields fields_of(const ck_field* fields, std::size_t count);

}  // namespace ck::c
