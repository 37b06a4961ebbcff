#include <numeric>

#include <ermine/base/random.hpp>
#include <ermine/data/beta_choice.hpp>

namespace ermine {

BetaChoice::BetaChoice(Params& design) {
  Params& beta = design.section("beta", "sphere", {"sphere", "bernoulli"}, "the true coefficients");
  if (beta.name() == "sphere") {
    norm_ = beta.real("norm", 1, positive, "its length");
  } else {
    probability_ = beta.real("probability", 0.1, probability, "that an entry is 1, not 0");
    norm_ = beta.optional_real("norm", positive, "a length to scale it to");
  }
  redraw_ = beta.flag("redraw", true, "whether each replicate has its own");
}

double BetaChoice::length(Index d) const {
  return norm_.value_or(d > 0 ? std::sqrt(static_cast<double>(d) * probability_.value_or(0)) : undefined);
}

std::vector<double> BetaChoice::draw(Index d, const DrawRequest& request) const {
  Random random(request.seed, "beta", {d, redraw_ ? request.replicate : 0});
  std::vector<double> beta(d);
  for (double& entry : beta)
    entry = probability_ ? (random.uniform() < *probability_ ? 1 : 0) : random.normal();
  const double drawn = std::sqrt(std::inner_product(beta.begin(), beta.end(), beta.begin(), 0.0));
  for (double& entry : beta) entry *= norm_ && drawn > 0 ? *norm_ / drawn : 1;
  return beta;
}

}  // namespace ermine
