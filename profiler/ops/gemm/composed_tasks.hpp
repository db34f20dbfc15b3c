// Products that take further launches before or after their own. Those run on their picks, and are timed with it.
// No named command has them, so each takes the positional line that does.
#pragma once

#include <memory>

#include "ops/gemm/gemm_task.hpp"

namespace ck::profiler {

/// The layer norm of the product plus an addend. The product's output is row-major, and so is the addend.
std::unique_ptr<Task> make_gemm_norm_task(std::string line, const GemmSettings& product, const MatrixStorage& addend);

/// The product, and the mean and the mean square of each of its rows.
std::unique_ptr<Task> make_gemm_means_task(std::string line, const GemmSettings& product);

/// A linear task with block scales by row, where each 128 rows of A share theirs.
std::unique_ptr<Task> make_shared_scales_task(std::string line, std::unique_ptr<Task> product);

}  // namespace ck::profiler
