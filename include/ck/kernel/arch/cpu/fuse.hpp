// The steps of a fusion, for each instruction set.
#pragma once

#include "ck/epilogue/activations.hpp"
#include "ck/instances/detail/fused_steps.hpp"
#include "ck/kernel/arch/cpu/instruction_sets.hpp"

#define CK_KERNEL_FILE "ck/kernel/arch/cpu/fuse.inl"
#define CK_KERNEL_SET Fusions
#include "ck/kernel/arch/cpu/each_instruction_set.inl"
