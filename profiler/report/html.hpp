#pragma once

#include "report/saved_run.hpp"

namespace ck::profiler {

/// One page that needs no other file and runs no script.
std::string report_page(const SavedRun& run);

/// An SVG file. Throws an Error if no result has a peer.
std::string speed_up_image(const SavedRun& run);

}  // namespace ck::profiler
