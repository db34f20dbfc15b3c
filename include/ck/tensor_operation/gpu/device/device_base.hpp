#pragma once

#include <sstream>
#include <typeinfo>

#include "ck/ck.hpp"
#include "ck/stream_config.hpp"

namespace ck::tensor_operation::device {

struct CK_API BaseArgument {
    BaseArgument() = default;
    BaseArgument(const BaseArgument&) = default;
    BaseArgument& operator=(const BaseArgument&) = default;
    virtual ~BaseArgument() = default;

    void* p_workspace_ = nullptr;
};

struct CK_API BaseInvoker {
    BaseInvoker() = default;
    BaseInvoker(const BaseInvoker&) = default;
    BaseInvoker& operator=(const BaseInvoker&) = default;
    virtual ~BaseInvoker() = default;

    /// Untimed, it enqueues one launch and returns 0. Timed, it waits and returns the mean milliseconds of a launch.
    virtual float Run(const BaseArgument*, const StreamConfig& = StreamConfig{}) { return 0; }
};

struct CK_API BaseOperator {
    BaseOperator() = default;
    BaseOperator(const BaseOperator&) = default;
    BaseOperator& operator=(const BaseOperator&) = default;
    virtual ~BaseOperator() = default;

    virtual bool IsSupportedArgument(const BaseArgument*) { return false; }
    /// Why IsSupportedArgument is false; empty if it is true. Composable Kernel has no such function.
    virtual std::string GetRefusalReason(const BaseArgument*) const { return {}; }

    virtual std::string GetTypeString() const { return {}; }
    virtual std::string GetInstanceString() const { return {}; }
    virtual std::string GetTypeIdName() const { return typeid(*this).name(); }
    virtual std::string GetTypeIdHashCode() const {
        // FNV-1a, because std::hash may differ between builds and programs store these codes.
        std::uint64_t hash = 0xcbf29ce484222325;
        for (const char letter : GetTypeIdName()) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
        std::ostringstream text;
        text << std::hex << hash;
        return text.str();
    }

    virtual std::size_t GetWorkSpaceSize(const BaseArgument*) const { return 0; }
    virtual void SetWorkSpacePointer(BaseArgument* argument, void* workspace,
                                     const StreamConfig& = StreamConfig{}) const {
        argument->p_workspace_ = workspace;
    }
};

}  // namespace ck::tensor_operation::device
