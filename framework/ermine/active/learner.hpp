#pragma once

#include <ermine/active/margin_screen.hpp>
#include <ermine/active/offer.hpp>

namespace ermine {

struct Pick {
  Index row;
  double score = undefined;  ///< undefined if it was drawn at random, for want of a fit
  double prediction = undefined;
};

/// Pool-based active learning. It reads a row's label only once `label` is called for it, unless the selector
/// declares that it sees labels. The penalty is a ridge above 0.
class Learner {
 public:
  Learner(const Problem& pool, const Selector& selector, SelectionAids aids, Index most_labels, Random random);

  void label(const std::vector<Index>& rows);
  /// The next rows to label: fewer than `count` only if the pool runs out. Until there is a fit, which takes
  /// both classes, they are drawn at random. A near-copy of a row in the batch is passed over while others are
  /// on offer.
  std::vector<Pick> choose(Index count);

  [[nodiscard]] const GrowingFit& fit() const { return fit_; }

 private:
  std::vector<Index> at_random(Index count);
  std::vector<Index> shortlist(Index count);

  const Problem& pool_;
  const Selector& selector_;
  SelectorTraits traits_;
  Random random_;
  GrowingFit fit_;
  Offer offer_;
  std::optional<MarginScreen> screen_;
  std::vector<Index> near_;
  Index screened_at_ = 0;
  std::vector<char> taken_;
  std::vector<Index> order_;  ///< the pool, shuffled
  std::vector<Index> ranks_;  ///< each row's first place in it, which breaks ties
};

/// Refuses, at this step's options, a selector or a penalty with which selection cannot work.
void require_selectable(const Params& options, const Selector& selector, const Loss& loss,
                        const Penalty& penalty);

}  // namespace ermine
