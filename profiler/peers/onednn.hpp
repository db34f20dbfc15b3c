// What the oneDNN peers share.
#pragma once

#include <dnnl.hpp>

#include "peers/peers.hpp"

namespace ck::profiler {

using dnnl::memory;

inline const dnnl::engine& engine() {
    static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    return cpu;
}

inline memory::data_type dnnl_type(DataType type) {
    switch (type) {
        case DataType::f16: return memory::data_type::f16;
        case DataType::bf16: return memory::data_type::bf16;
        case DataType::f32: return memory::data_type::f32;
        case DataType::i8: return memory::data_type::s8;
        case DataType::i32: return memory::data_type::s32;
        default: return memory::data_type::undef;
    }
}

inline memory wrap(const memory::desc& description, const void* data) {
    return {description, engine(), const_cast<void*>(data)};
}

/// False if oneDNN has only its slow reference code for these types on this processor, or nothing.
inline bool is_fast(const dnnl::primitive_desc& found) {
    return found && !std::string_view(found.impl_info_str()).starts_with("ref");
}

inline std::string name_of(const dnnl::primitive_desc& found) {
    return detail::text("oneDNN ", dnnl::version()->major, ".", dnnl::version()->minor, ", ", found.impl_info_str());
}

}  // namespace ck::profiler
