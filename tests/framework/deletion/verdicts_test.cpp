#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>
#include <ermine/measures/row_measures.hpp>
#include <ermine/measures/verdicts.hpp>

namespace ermine::testing {
namespace {

Eigen::Map<const Matrix> mapped(const Matrix& x) { return {x.data(), x.rows(), x.cols()}; }

Matrix normal_rows(Index n, Index d, Random& random) {
  return Matrix::NullaryExpr(n, d, [&] { return random.normal(); });
}

double student_2(Random& random) { return random.normal() / std::sqrt(-std::log(1 - random.uniform())); }

/// Draws a label whose mean is the model's own response at z.
using LabelAt = std::function<double(double z, Random&)>;

struct NullCase {
  const char* name;
  const char* loss;
  const char* metric;
  double offset;
  LabelAt label;
};

std::vector<NullCase> null_cases() {
  const auto skewed = [](double z, Random& random) { return z + std::exp(random.normal()) - std::exp(0.5); };
  const auto rare = [](double z, Random& random) { return random.uniform() < sigmoid(z) ? 1.0 : -1.0; };
  return {{"normal", "square", "mse", 0, [](double z, Random& random) { return z + random.normal(); }},
          {"heavy tails", "square", "mse", 0, [](double z, Random& random) { return z + student_2(random); }},
          {"skewed", "square", "mse", 0, skewed},
          {"classes", "logistic", "log_loss", 0, rare},
          {"a rare class", "logistic", "log_loss", -3, rare}};
}

Vector labels_at(const Vector& z, const LabelAt& label, Random& random) {
  return Vector::NullaryExpr(z.size(), [&](Index i) { return label(z[i], random); });
}

std::vector<bool> judge(const Model& model, const Metric& metric, const AllDeletions& found, const Matrix& x,
                        const Vector& y, ErrorDrops& drops) {
  const auto error = error_on_rows(model, metric, {mapped(x), in(y), {}});
  drops = error->drops(found.w, error->digest(found.w, found.changes));
  return labels_can_judge(in(y)) ? clear_drops(drops, y.size()) : std::vector<bool>(drops.drop.size());
}

}  // namespace

// The test labels come from the fitted model itself, so no deletion can lower the error, and none raises it by
// enough to be seen. Any verdict counts as false.
TEST_CASE("verdicts: with nothing to find, at most 5% of runs give one") {
  const int runs = full_size() ? 2000 : 400;
  for (const NullCase& one : null_cases()) {
    for (const Index d : {1, 8}) {
      Random random(d, one.name);
      const Matrix x = normal_rows(200, d, random);
      const Vector y = labels_at(0.5 * x.col(0).array() + one.offset, one.label, random);
      const Model model({mapped(x), in(y), {}}, make<Loss>(one.loss), make<Penalty>("ridge"), {});
      const auto metric = make<Metric>(one.metric);
      const AllDeletions found = delete_each(model.problem, LooMethod::exact);
      for (const Index test_rows : {8, 30, 150}) {
        int false_runs = 0;
        for (int run = 0; run < runs; ++run) {
          const Matrix test_x = normal_rows(test_rows, d, random);
          const Vector test_y = labels_at(model.scaling.transform(test_x) * found.w, one.label, random);
          ErrorDrops drops;
          const std::vector<bool> clear = judge(model, *metric, found, test_x, test_y, drops);
          false_runs += std::count(clear.begin(), clear.end(), true) > 0 ? 1 : 0;
        }
        INFO(std::string(one.name), ", ", d, " features, ", test_rows, " test rows");
        CHECK(false_runs <= runs / 20);
      }
    }
  }
}

TEST_CASE("verdicts: a truly harmful row is found") {
  for (const NullCase& one : {null_cases()[0], null_cases()[2]}) {
    Random random(3, one.name);
    int times_found = 0;
    for (int run = 0; run < 50; ++run) {
      const Matrix x = normal_rows(100, 4, random);
      Vector y = labels_at(x.col(0), one.label, random);
      y[17] += 150;
      const Model model({mapped(x), in(y), {}}, make<Loss>(one.loss), make<Penalty>("ridge"), {});
      const Matrix test_x = normal_rows(150, 4, random);
      ErrorDrops drops;
      const std::vector<bool> clear =
          judge(model, *make<Metric>(one.metric), delete_each(model.problem, LooMethod::exact), test_x,
                labels_at(test_x.col(0), one.label, random), drops);
      times_found += clear[17] && drops.drop[17] > 0 ? 1 : 0;
    }
    CHECK(times_found >= 45);
  }
}

TEST_CASE("verdicts: on tall data, influence and its standard error match a plain sum over heavy-tailed rows") {
  for (const auto& names : {std::pair{"square", "mse"},
                            {"pseudo_huber", "mse"},
                            {"pseudo_huber", "mae"},
                            {"pseudo_huber", "loss"}}) {
    const char* loss_name = names.first;
    const char* metric_name = names.second;
    INFO(std::string(loss_name), ", ", std::string(metric_name));
    Random random(4, "tall");
    const LabelAt label = null_cases()[0].label;
    const Matrix x = normal_rows(21000, 3, random);
    const Vector y = labels_at(x.col(0), label, random);
    Matrix test_x = normal_rows(3000, 3, random);
    for (auto row : test_x.rowwise()) row *= student_2(random);
    test_x.row(5) *= 3000;
    const Vector test_y = labels_at(test_x.col(0), label, random);
    const Model model({mapped(x), in(y), {}}, make<Loss>(loss_name),
                      make<Penalty>("{name: ridge, lambda: 1e-6}"), {});
    const auto metric = make<Metric>(metric_name);
    AllDeletions found = delete_each(model.problem, LooMethod::automatic);
    found.changes = found.changes.topRows(300).eval();
    ErrorDrops drops;
    judge(model, *metric, found, test_x, test_y, drops);
    const Matrix rows = model.scaling.transform(test_x);
    const auto errors_at = [&](const Vector& w) {
      Vector errors(rows.rows());
      metric->error(*model.problem.loss, in(Vector(rows * w)), in(test_y), out(errors));
      return errors;
    };
    for (Index i = 0; i < found.changes.rows(); ++i) {
      const Eigen::ArrayXd each = errors_at(found.w) - errors_at(found.w + found.changes.row(i).transpose());
      const double standard_error = std::sqrt((each - each.mean()).square().mean() / 2999);
      CHECK(std::abs(drops.drop[i] - each.mean()) < 1e-4 * standard_error);
      CHECK(std::abs(drops.standard_error[i] / standard_error - 1) < 1e-4);
    }
  }
}

}  // namespace ermine::testing
