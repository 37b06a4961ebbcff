#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>
#include <ermine/problem/wild_values.hpp>

namespace ermine::testing {
namespace {

std::vector<WildColumn> wild_columns(const Matrix& x, bool quick_test = true) {
  const Matrix centred = x.rowwise() - x.colwise().mean();
  const Vector rms = centred.cwiseAbs2().colwise().mean().cwiseSqrt();
  const Vector farthest =
      quick_test ? Vector(centred.cwiseAbs().colwise().maxCoeff()) : Vector::Constant(x.cols(), infinity);
  return find_wild_columns(x, true, rms, farthest);
}

Matrix normal_matrix(Random& random, Index rows, Index columns) {
  Matrix x(rows, columns);
  random.fill_normal({x.data(), static_cast<std::size_t>(x.size())});
  return x;
}

}  // namespace

TEST_CASE("normal columns have no wild values, and lognormal ones seldom") {
  Random random(1, "tame columns");
  for (const Index rows : {25, 200, 2000}) {
    Index normal = 0;
    Index lognormal = 0;
    for (int run = 0; run < 400; ++run) {
      const Matrix x = normal_matrix(random, rows, 1);
      normal += std::ssize(wild_columns(x));
      lognormal += std::ssize(wild_columns((0.7 * x).array().exp()));
    }
    CHECK(normal == 0);
    CHECK(lognormal <= 4);
  }
}

TEST_CASE("the quick test for wild values misses none") {
  Random random(2, "planted values");
  Index found = 0;
  for (int run = 0; run < 2000; ++run) {
    Matrix x = normal_matrix(random, 10 + random.below(300), 1);
    for (Index k = random.below(4); k >= 0; --k) x(k, 0) = 5 + 15 * random.uniform();
    CHECK(rows_of(wild_columns(x)) == rows_of(wild_columns(x, false)));
    found += std::ssize(wild_columns(x));
  }
  CHECK(found > 500);
}

TEST_CASE("where many rows have a far value, only one that stands clear of them is wild") {
  Random random(3, "long tails");
  Matrix x = normal_matrix(random, 100, 30);
  x.diagonal().setConstant(20);
  CHECK(wild_columns(x).empty());
  x(70, 4) = 99999;
  const std::vector<WildColumn> wild = wild_columns(x);
  REQUIRE(wild.size() == 1);
  CHECK(wild[0].rows[0] == 70);
}

}  // namespace ermine::testing
