#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/problem/hessian_spectrum.hpp>
#include <ermine/steps/theory_resolvent.hpp>

namespace ermine {
namespace {

/// The contour's rounding grows geometrically with the order.
constexpr int highest_contour_order = 40;

/// 0.5, 0.5+0.1i, -2i, or [0.5, 0.1]
std::optional<Complex> parse_complex(const Value& value) {
  if (value.is_list() && value.items.size() == 2) {
    const auto real = parse_number(value.items[0].show());
    const auto imaginary = parse_number(value.items[1].show());
    return real && imaginary ? std::optional(Complex(*real, *imaginary)) : std::nullopt;
  }
  std::string text = value.show();
  std::erase(text, ' ');
  if (!text.ends_with('i') && !text.ends_with('j')) return parse_number(text);
  text.pop_back();
  for (std::size_t split = 0; split < text.size(); ++split) {
    const auto real = split == 0 ? 0 : parse_number(text.substr(0, split));
    const auto imaginary = parse_number(text.substr(split));
    if (real && imaginary && (split == 0 || text[split] == '+' || text[split] == '-'))
      return Complex(*real, *imaginary);
  }
  return std::nullopt;
}

void set_power(Value& summary, int order, const Eigen::Matrix2d& q, double v) {
  summary.set(fmt::format("Q{}", order),
              std::vector<std::vector<double>>{{q(0, 0), q(0, 1)}, {q(1, 0), q(1, 1)}});
  summary.set(fmt::format("V{}", order), v);
}

void fill_resolvent(const Resolvent& resolvent, const std::vector<Complex>& z,
                    const std::vector<ResolventValue>& values, DataTable& table) {
  for (const char* name :
       {"z", "V", "chi", "Omega_11", "Omega_12", "Omega_21", "Omega_22", "kappa_1", "kappa_2"}) {
    table.columns.push_back({name + std::string("_re")});
    table.columns.push_back({name + std::string("_im")});
  }
  for (std::size_t k = 0; k < z.size(); ++k) {
    const Eigen::Matrix2cd omega = resolvent.in_w_beta(values[k].omega);
    const Eigen::Vector2cd kappa = resolvent.basis().transpose() * values[k].kappa;
    auto column = table.columns.begin();
    for (const Complex number : {z[k], values[k].v, values[k].chi, omega(0, 0), omega(0, 1), omega(1, 0),
                                 omega(1, 1), kappa[0], kappa[1]}) {
      (column++)->numbers.push_back(number.real());
      (column++)->numbers.push_back(number.imag());
    }
  }
}

}  // namespace

HessianTheory::HessianTheory(Params& options) {
  const Value z = options.raw("z", "complex numbers", "where to give V, chi and Omega; by default at 0");
  for (const Value& item : (z.is_null() ? Value(0) : z).as_list()) {
    const auto number = parse_complex(item);
    if (!number)
      throw InputError(item.origin.where, in_quotes(item.show()) + " is no complex number",
                       "Write it as 0.5+0.1i or [0.5, 0.1]");
    z_.push_back(*number);
  }
  for (const double order : options.reals("orders", {}, {0, highest_contour_order},
                                          "the k for which to give Q(k) and V(k) by contour")) {
    if (order != std::round(order))
      options.refuse("orders", "an order is not a whole number", "Give orders such as [1, 2, 3]");
    orders_.push_back(static_cast<int>(order));
  }
  with_spectrum_ =
      options.flag("spectrum", true, "the Hessian's spectrum, and with 'loo' the fitted Hessian's");
}

void HessianTheory::compute(const Limit& limit, const Run& run) {
  for (const Complex z : z_) at_z_.push_back(limit.resolvent.at(z));
  if (!orders_.empty()) by_contour_ = limit.resolvent.by_contour(orders_);
  if (!with_spectrum_) return;
  spectrum_ = limit.resolvent.spectrum().tabulate();
  if (run.measures && run.data->truth) simulate(run);
}

void HessianTheory::simulate(const Run& run) {
  const HessianSpectrum hessian(run.model->problem, run.fitted->z);
  eigenvalues_ = to_std(hessian.eigenvalues());
  Eigen::MatrixX2d pair(run.fitted->w.size(), 2);
  pair << run.fitted->w, as_vector(run.data->truth->beta).normalized();
  Eigen::MatrixX2d solved = pair;
  const int highest = orders_.empty() ? 2 : std::max(2, *std::max_element(orders_.begin(), orders_.end()));
  for (int order = 0; order <= highest; ++order) {
    const double trace =
        hessian.eigenvalues().array().pow(-order).sum() / static_cast<double>(run.model->problem.rows());
    set_power(simulated_, order, pair.transpose() * solved, trace);
    for (Index j = 0; j < 2; ++j) solved.col(j) = hessian.solve(solved.col(j));
  }
}

void HessianTheory::report(const Limit& limit, Value& summary, Results& results) const {
  const Resolvent& resolvent = limit.resolvent;
  const std::vector<InversePower> at_origin{
      {Eigen::Matrix2d::Identity(), 1 / limit.setting.alpha}, limit.origin.first, limit.origin.second};
  for (int order = 0; order < 3; ++order)
    set_power(summary, order, resolvent.in_w_beta(at_origin[order].q), at_origin[order].v);
  for (std::size_t k = 0; k < orders_.size(); ++k) {
    const Eigen::Matrix2d q = resolvent.in_w_beta(by_contour_[k].q);
    if (orders_[k] > 2) set_power(summary, orders_[k], q, by_contour_[k].v);
    set_power(summary.entry("contour"), orders_[k], q, by_contour_[k].v);
  }
  summary.set("kappa", to_std(resolvent.basis().transpose() * limit.origin.kappa));
  fill_resolvent(resolvent, z_, at_z_, results.table("resolvent"));
  if (!with_spectrum_) return;
  summary.set("lowest_eigenvalue", resolvent.spectrum().lowest_eigenvalue());
  summary.set("spectral_mass_at_lambda", resolvent.spectrum().mass_at_lambda());
  DataTable& table = results.table("spectrum");
  table.set("x", spectrum_.law.x);
  table.set("density", spectrum_.density);
  table.set("cdf", spectrum_.law.cdf);
  results.comparison("eigenvalue").law = spectrum_.law;
  results.comparison("eigenvalue").sorted = eigenvalues_;
  if (simulated_.is_null()) return;
  summary.set("simulated", simulated_);
  DataTable beside{"", {{"quantity"}, {"theory"}, {"this fit"}}};
  for (const Value& item : simulated_.items) {
    const Value* theory = summary.find(item.key);
    if (theory == nullptr || item.key == "V0") continue;
    for (std::size_t j = 0; j < (item.is_list() ? 2 : 1); ++j) {
      beside.columns[0].texts.push_back(item.is_list() ? fmt::format("{}[1,{}]", item.key, j + 1) : item.key);
      beside.columns[1].numbers.push_back((item.is_list() ? theory->items[0].items[j] : *theory).number);
      beside.columns[2].numbers.push_back((item.is_list() ? item.items[0].items[j] : item).number);
    }
  }
  results.say(Finding::Rank::detail, "The Hessian's inverse powers:", beside);
}

}  // namespace ermine
