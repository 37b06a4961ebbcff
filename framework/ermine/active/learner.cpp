#include <algorithm>

#include <ermine/active/learner.hpp>
#include <ermine/base/parallel.hpp>

namespace ermine {
namespace {

/// Candidates offered for each row to be chosen, so that a batch can pass over near-copies. More would choose a
/// little better, and each costs a score.
constexpr int candidates_per_pick = 10;

/// Two rows are near-copies if they are closer than a third of their length.
bool near_copies(const Problem& pool, Index a, Index b) {
  const auto first = pool.x().row(a).head(pool.penalised());
  // 3 squared.
  constexpr int squared_length_ratio = 9;
  return squared_length_ratio * (first - pool.x().row(b).head(pool.penalised())).squaredNorm() <=
         first.squaredNorm();
}

}  // namespace

void require_selectable(const Params& options, const Selector& selector, const Loss& loss,
                        const Penalty& penalty) {
  if (!(ridge_strength(penalty).value_or(0) > 0))
    options.refuse("", "choosing rows needs a ridge penalty above 0", "Set 'penalty: ridge'");
  if (selector.traits().needs_two_classes && loss.traits().labels != Labels::binary) {
    options.refuse("selector", "this selector is for a loss of two classes",
                   "For regression use the default, expected_dfbeta or random");
  }
}

Learner::Learner(const Problem& pool, const Selector& selector, SelectionAids aids, Index most_labels,
                 Random random)
    : pool_(pool),
      selector_(selector),
      traits_(selector.traits()),
      random_(std::move(random)),
      fit_(pool, most_labels),
      offer_(pool, fit_, {traits_.sees_labels ? aids.test_error : nullptr, aids.error_rate}, random_),
      taken_(pool.rows()),
      order_(index_range(pool.rows())),
      ranks_(pool.rows()) {
  random_.shuffle(order_);
  for (Index k = 0; k < pool.rows(); ++k) ranks_[order_[k]] = k;
  if (traits_.near_boundary && offer_.two_classes()) screen_.emplace(pool.x());
  // A short list is enough only where it is chosen well.
  if (traits_.near_boundary && !screen_)
    traits_.shortlist = std::max(traits_.shortlist, SelectorTraits().shortlist);
}

void Learner::label(const std::vector<Index>& rows) {
  for (const Index i : rows) taken_[i] = 1;
  fit_.add(rows);
}

std::vector<Index> Learner::at_random(Index count) {
  std::vector<Index> rows;
  for (Index k = 0; k < pool_.rows() && std::ssize(rows) < count; ++k) {
    std::swap(order_[k], order_[k + random_.below(pool_.rows() - k)]);
    if (taken_[order_[k]] == 0) rows.push_back(order_[k]);
  }
  return rows;
}

std::vector<Index> Learner::shortlist(Index count) {
  const Index size = std::min(pool_.rows(), traits_.shortlist + candidates_per_pick * (count - 1));
  if (!screen_) return at_random(size);
  // From here on, a pass over the pool costs much more than a refit.
  constexpr int large_pool_entries = 4000000;
  // A large pool is screened only as the labels grow by a twentieth. In between, the nearest are sought among a
  // longer list from the last screen.
  const bool large = pool_.x().size() > large_pool_entries;
  const Index labels = std::ssize(fit_.rows());
  std::erase_if(near_, [&](Index i) { return taken_[i] != 0; });
  const bool grown_by_a_twentieth = 20 * labels > 21 * screened_at_;
  if (!large || grown_by_a_twentieth || std::ssize(near_) < 2 * size) {
    // The longer list must still hold the nearest rows after the boundary has moved a little.
    constexpr int spare_rows = 200;
    constexpr int list_ratio = 10;
    near_ = screen_->nearest(fit_.w(), large ? spare_rows + list_ratio * size : size, taken_);
    screened_at_ = labels;
  }
  std::vector<std::tuple<double, Index, Index>> exact;
  for (const Index i : near_)
    exact.emplace_back(std::abs(dot(In(pool_.x().row(i).data(), pool_.columns()), in(fit_.w()))), ranks_[i], i);
  std::sort(exact.begin(), exact.end());
  std::vector<Index> rows;
  for (Index k = 0; k < std::min(size, std::ssize(exact)); ++k) rows.push_back(std::get<2>(exact[k]));
  return rows;
}

std::vector<Pick> Learner::choose(Index count) {
  check_interrupt();
  std::vector<Pick> picks;
  offer_.present(fit_.has_fit() ? shortlist(count) : at_random(candidates_per_pick * count));
  const std::vector<Index>& rows = offer_.rows();
  enum Standing { chosen, copy, fresh };
  std::vector<Standing> standings(rows.size(), fresh);
  std::vector<double> scores(rows.size());
  while (std::ssize(picks) < std::min(count, std::ssize(rows))) {
    if (fit_.has_fit() && (picks.empty() || !traits_.sees_labels)) selector_.score(offer_, scores);
    const auto key = [&](Index k) {
      return std::tuple(standings[k], std::isnan(scores[k]) ? -infinity : scores[k], -ranks_[rows[k]]);
    };
    Index best = 0;
    for (Index k = 1; k < std::ssize(rows); ++k) {
      if (key(k) > key(best)) best = k;
    }
    picks.push_back(fit_.has_fit() ? Pick{rows[best], scores[best], offer_.predictions()[best]}
                                   : Pick{rows[best]});
    if (std::ssize(picks) == count) break;
    for (Index k = 0; k < std::ssize(rows); ++k) {
      if (standings[k] == fresh && near_copies(pool_, rows[best], rows[k])) standings[k] = copy;
    }
    standings[best] = chosen;
    offer_.assume(best);
  }
  return picks;
}

}  // namespace ermine
