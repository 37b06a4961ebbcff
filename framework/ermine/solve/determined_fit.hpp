#pragma once

#include <ermine/solve/fit.hpp>

namespace ermine {

/// A fit without a penalty, as far as the rows determine it. Separated rows are fitted perfectly in the limit
/// and say nothing more, so they are set aside. Columns that the other rows cannot tell apart are left out.
struct DeterminedFit {
  Outcome outcome = Outcome::stalled;
  std::vector<Index> rows;     ///< that still count
  std::vector<Index> columns;  ///< that were fitted; with an intercept, it is the last
  Vector w;                    ///< for all columns, with 0 for those that were left out
  Matrix open;                 ///< in each row, a direction of w that those rows leave open
};

/// `start` may be empty.
DeterminedFit fit_determined(const Problem& problem, const Vector& start);

/// The problem on the rows and columns that `fitted` kept.
Problem determined_part(const Problem& problem, const DeterminedFit& fitted);

/// A basis of the directions of w that move no row of positive weight, one in each row.
Matrix open_directions(const Problem& problem, const Vector& weights);

/// For each of the user's features and then the intercept: 1 if one of these directions changes it, else 0.
std::vector<char> left_open(const Scaling& scaling, const Matrix& directions);

}  // namespace ermine
