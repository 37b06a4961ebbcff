#pragma once

#include <ermine/output/results.hpp>

namespace ermine {

/// One page that needs no network: the answer, the figures, then the details and the spec.
/// `pictures` has each figure's SVG, or "" where it could not be drawn.
std::string report_page(const std::string& title, const Results& results,
                        const std::vector<std::string>& pictures, const std::string& spec);

}  // namespace ermine
