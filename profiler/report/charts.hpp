// Charts as SVG elements. Each is empty if no result has what it shows, and links result i to the anchor #p<i>.
#pragma once

#include "report/saved_run.hpp"

namespace ck::profiler {

std::string roofline_chart(const SavedRun& run);
/// Of the problems that count no arithmetic, and so have no place on the roofline.
std::string bandwidth_chart(const SavedRun& run);
std::string speed_up_chart(const SavedRun& run);

}  // namespace ck::profiler
