#pragma once

#include "report/output_file.hpp"
#include "report/saved_run.hpp"

namespace ck::profiler {

inline constexpr FileKind report_page_file{"a report", "<title>ckProfiler"},
    speed_up_image_file{"a chart of speed-ups", R"(aria-label="Speed-up over the peer")"};

/// One page that needs no other file and runs no script.
std::string report_page(const SavedRun& run, const std::string& note = {});

/// An SVG file. Throws an Error if no result has a peer.
std::string speed_up_image(const SavedRun& run);

}  // namespace ck::profiler
