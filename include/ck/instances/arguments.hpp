#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

#include "ck/instances/signature.hpp"

namespace ck {

namespace detail {

/// A functor's members, in a form that can be passed to a kernel of any functor type.
struct FunctorBytes {
    alignas(8) unsigned char bytes[32]{};

    template <class Functor>
    static FunctorBytes of([[maybe_unused]] const Functor& functor) {
        static_assert(std::is_trivially_copyable_v<Functor>, "a functor is copied to the device byte by byte");
        static_assert(sizeof(Functor) <= sizeof(bytes), "a functor may hold at most 32 bytes");
        FunctorBytes result;
        if constexpr (!std::is_empty_v<Functor>) std::memcpy(result.bytes, &functor, sizeof(Functor));
        return result;
    }

    template <class Functor>
    CK_HOST_DEVICE Functor as() const {
        Functor functor{};
        if constexpr (!std::is_empty_v<Functor>) __builtin_memcpy(static_cast<void*>(&functor), bytes, sizeof(Functor));
        return functor;
    }
};

}  // namespace detail

/// The run-time parameters of a functor, such as alpha and beta of Bilinear. Functors with none need not be passed.
class FunctorValue {
public:
    FunctorValue() = default;

    template <class Functor, class = decltype(FunctorName(Functor::name))>
    FunctorValue(const Functor& functor) : name_(Functor::name), bytes_(detail::FunctorBytes::of(functor)) {}

    /// For a caller that cannot name the functor's type.
    FunctorValue(const FunctorName& name, const detail::FunctorBytes& members) : name_(name), bytes_(members) {}

    bool empty() const { return name_.view().empty(); }
    const FunctorName& name() const { return name_; }
    const detail::FunctorBytes& bytes() const { return bytes_; }

private:
    FunctorName name_{""};
    detail::FunctorBytes bytes_;
};

/// Scratch memory on the device, aligned to 16 bytes. Its contents need not be set or kept.
struct Workspace {
    void* data = nullptr;
    std::size_t bytes = 0;
};

/// The tensors of one group of a grouped problem.
struct GroupPointers {
    const void* a = nullptr;
    const void* b = nullptr;
    SmallList<const void*, max_d_tensors> ds{};
    void* out = nullptr;
};

/// The second tensor of an operand that a signature lists twice. The operand is then scale * the first + this one.
struct Addend {
    const void* data = nullptr;
    float scale = 1;
};

struct RolePointer {
    std::string_view role;
    const void* data = nullptr;  // an output's too
    int group = 0;
};

/// What may change from one launch of a plan to the next. All pointers are to device memory.
struct Arguments {
    const void* a = nullptr;
    const void* b = nullptr;
    SmallList<const void*, max_d_tensors> ds{};
    void* out = nullptr;
    FunctorValue epilogue{};
    Workspace workspace{};
    /// For a grouped problem, one for each group in place of a, b, ds and out.
    std::vector<GroupPointers> groups{};
    /// Of max pooling, which writes them forward and reads them backward.
    void* indices = nullptr;
    Addend a_addend{}, b_addend{};
    /// Those of an operator's tensors that have no member above.
    std::vector<RolePointer> others{};
};

}  // namespace ck
