#pragma once

#include <filesystem>

#include <ermine/output/figure.hpp>

namespace ermine {

/// Draws NAME.svg, NAME.pdf and NAME.png in `folder`. Gives "" on success, and else why not: results never
/// depend on gnuplot being there.
std::string draw(const Figure& figure, const std::filesystem::path& folder);

}  // namespace ermine
