#pragma once

#include <ermine/numerics/tabulated_law.hpp>
#include <ermine/output/figure.hpp>

namespace ermine {

/// A quantity's observed values, its law in theory, or both. Over replicates the values are pooled.
struct Comparison {
  std::string quantity;
  std::vector<double> sorted;
  TabulatedLaw law;
  std::string law_name = "theory";
  std::string setting;  ///< tells it from others in the same figure

  [[nodiscard]] bool has_both() const { return !sorted.empty() && !law.empty(); }
};

/// Histograms with their laws. A law is averaged over the width of a bin, as the values are.
Figure histogram_figure(const std::string& name, const std::vector<Comparison>& comparisons);

/// Observed quantiles against the law's.
Figure qq_figure(const std::string& name, const std::vector<Comparison>& comparisons);

}  // namespace ermine
