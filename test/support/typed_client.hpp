// What the tests of the typed interface do as its clients would. It is C++17.
#pragma once

#include <cmath>
#include <cstring>

#include "../../examples/device_vector.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "support/device_test.hpp"

namespace ck::test {

using Floats = std::vector<float>;

template <class Op>
auto entries_of() {
    return tensor_operation::device::instance::DeviceOperationInstanceFactory<Op>::GetInstances();
}

/// A tensor on the device, and its values on the host.
template <class T>
struct Mirrored {
    Floats values;
    DeviceBuffer buffer;

    explicit Mirrored(const Floats& given) {
        std::vector<T> stored;
        for (const float value : given) {
            stored.push_back(type_convert<T>(value));
            values.push_back(type_convert<float>(stored.back()));
        }
        buffer = upload(stored);
    }
    Mirrored(std::size_t count, unsigned seed) : Mirrored(small_integers<float>(count, seed)) {}

    T* data() const { return static_cast<T*>(buffer.data()); }
    float operator[](std::size_t place) const { return values.at(place); }

    /// Every element becomes a NaN.
    void spoil() const { throw_on_failure(hipMemset(buffer.data(), 0xff, buffer.size()), "spoiling a result"); }

    /// Whether the device holds `expected`, within `tolerance` times 1 + its size. A NaN in that is not compared.
    testing::AssertionResult holds(const Floats& expected, float tolerance = 0) const {
        const std::vector<T> found = download<T>(buffer);
        for (std::size_t i = 0; i < found.size(); ++i) {
            const float value = type_convert<float>(found[i]), wanted = expected.at(i);
            if (!std::isnan(wanted) && !(std::fabs(value - wanted) <= tolerance * (1 + std::fabs(wanted))))
                return testing::AssertionFailure() << "element " << i << " is " << value << ", not " << wanted;
        }
        return testing::AssertionSuccess();
    }
};

/// A workspace that is followed by bytes which nothing may write.
class GuardedWorkspace {
public:
    explicit GuardedWorkspace(std::size_t bytes)
        : bytes_(bytes), buffer_(upload(std::vector<char>(bytes + guard_bytes, mark))) {}

    void* data() const { return buffer_.data(); }
    bool is_used() const { return count_marks(0, bytes_) < bytes_; }
    bool is_overrun() const { return count_marks(bytes_, guard_bytes) < guard_bytes; }

private:
    static constexpr std::size_t guard_bytes = 1 << 16;
    static constexpr char mark = 0x5a;

    std::size_t count_marks(std::size_t first, std::size_t count) const {
        const std::vector<char> bytes = download<char>(buffer_);
        return std::count(bytes.data() + first, bytes.data() + first + count, mark);
    }

    std::size_t bytes_;
    DeviceBuffer buffer_;
};

class TypedClient : public DeviceTest {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }

    /// Runs each entry that supports make(entry), which the first must, and calls `check`. By turns they get a
    /// workspace.
    template <class Entries, class Make, class Check>
    static void run_each(const Entries& entries, Make make, Check check) {
        ASSERT_FALSE(entries.empty());
        bool gives_workspace = false;
        for (const auto& op : entries) {
            SCOPED_TRACE(op->GetTypeIdName());
            const auto argument = make(*op);
            if (!op->IsSupportedArgument(argument.get())) {
                EXPECT_NE(op, entries.front()) << op->GetRefusalReason(argument.get());
                continue;
            }
            const GuardedWorkspace workspace(op->GetWorkSpaceSize(argument.get()));
            gives_workspace = !gives_workspace;
            if (gives_workspace) op->SetWorkSpacePointer(argument.get(), workspace.data());
            op->MakeInvokerPointer()->Run(argument.get());
            EXPECT_FALSE(workspace.is_overrun());
            check();
        }
    }

    template <class Op, class Argument>
    static testing::AssertionResult refuses(Op& op, const Argument& argument, const char* words) {
        const std::string reason = op.GetRefusalReason(argument.get());
        if (!op.IsSupportedArgument(argument.get()) && reason.find(words) != std::string::npos)
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << "the reason is '" << reason << "'";
    }
};

}  // namespace ck::test
