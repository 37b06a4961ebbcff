#pragma once

#include <ermine/theory/limit.hpp>

namespace ermine {

/// A row's margin omega = sigma g1, which is its leave-one-out prediction, and perhaps its true margin
/// tau = sigma g2, along the unit vector of beta.
struct Margins {
  double omega;
  std::optional<double> tau;
};

struct ConditionalMeans {
  double influence;
  double dfbeta;
};

ConditionalMeans means_given(const Limit& limit, const Margins& margins);

struct ConditionalLaws {
  TabulatedLaw influence;
  TabulatedLaw dfbeta;
};

ConditionalLaws laws_given(const Limit& limit, const Margins& margins);

}  // namespace ermine
