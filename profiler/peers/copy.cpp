#include "peers/copy.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "ck/instances/device_buffer.hpp"
#include "core/device/tensor_kernels.hpp"

#if CK_BACKEND_CPU
#include <omp.h>
#else
// Launched as the library's kernels are, so that it too may start while the launch before it ends.
#include "ck/kernel/arch/launch.hpp"
#endif

namespace ck::profiler {
namespace {

struct alignas(16) Unit {
    std::uint32_t words[4];
};

struct Copy {
    const Unit* from;
    Unit* to;
    std::int64_t count;
};

class RotatingBuffers {
public:
    explicit RotatingBuffers(double bytes)
        : count_(static_cast<std::int64_t>(bytes / 2 / sizeof(Unit)) + 1),
          pitch_((count_ / 256 + 1) * 256),
          sets_(
              static_cast<int>(std::min(2 * double(current_device().cache_bytes) / std::max(bytes, 1.0) + 1, 1024.0))),
          memory_(2 * sets_ * pitch_ * sizeof(Unit)) {
        const std::int64_t words = 2 * sets_ * pitch_ * 4;
        fill_tensor({memory_.data(), DataType::f32, 1, words, {words}, {1}}, Fill::uniform, 1);
    }

    Copy next() {
        Unit* const from = static_cast<Unit*>(memory_.data()) + 2 * (turn_++ % sets_) * pitch_;
        return {from, from + pitch_, count_};
    }

private:
    std::int64_t count_, pitch_;
    int sets_;
    DeviceBuffer memory_;
    std::int64_t turn_ = 0;
};

#if CK_BACKEND_CPU

void copy_with_memcpy(const Copy& copy, hipStream_t) {
#pragma omp parallel
    {
        const std::int64_t first = copy.count * omp_get_thread_num() / omp_get_num_threads();
        const std::int64_t end = copy.count * (omp_get_thread_num() + 1) / omp_get_num_threads();
        std::memcpy(copy.to + first, copy.from + first, (end - first) * sizeof(Unit));
    }
}

#else

namespace gpu = detail::gpu;

template <int Threads, int Slots>
struct CopyKernel : gpu::PlainKernel {
    using Params = Copy;
    static constexpr int threads = Threads;

    static CK_DEVICE void run(const Copy& copy, std::byte*) {
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        const std::int64_t first = std::int64_t{gpu::block_index()} * Threads * Slots + gpu::thread_index();
        Unit units[Slots];
        CK_UNROLL
        for (int i = 0; i < Slots; ++i) units[i] = copy.from[detail::smaller(first + i * Threads, copy.count - 1)];
        CK_UNROLL
        for (int i = 0; i < Slots; ++i) {
            if (first + i * Threads < copy.count) copy.to[first + i * Threads] = units[i];
        }
    }

    static void launch(const Copy& copy, hipStream_t stream) {
        const auto blocks = static_cast<int>(detail::ceil_div(copy.count, Threads * Slots));
        gpu::launch(gpu::handle_of<CopyKernel>, current_device(), blocks, &copy, stream);
    }
};

#endif

}  // namespace

std::vector<Contender> copy_peers(double bytes) {
    const auto buffers = std::make_shared<RotatingBuffers>(bytes);
    const auto peer = [&](const char* name, void (*launch)(const Copy&, hipStream_t)) {
        return Contender{.name = name,
                         .launch = [=](const Arguments&, hipStream_t stream) { launch(buffers->next(), stream); },
                         .is_yardstick = true};
    };
#if CK_BACKEND_CPU
    return {peer("threaded memcpy", copy_with_memcpy)};
#else
    return {peer("copy kernel, 256 x 16 bytes", CopyKernel<256, 1>::launch),
            peer("copy kernel, 256 x 32 bytes", CopyKernel<256, 2>::launch),
            peer("copy kernel, 128 x 64 bytes", CopyKernel<128, 4>::launch)};
#endif
}

}  // namespace ck::profiler
