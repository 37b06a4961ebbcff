#include <atomic>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/loader/first_use_check.hpp>
#include <ermine/loader/plugin_check.hpp>

namespace ermine {
namespace {

struct PluginInUse {
  LoadedPlugin source;
  std::string where;

  void refuse_if_wrong(const Verdict& verdict) const {
    for (const auto& [property, failure] : verdict.properties) {
      if (failure.empty()) continue;
      throw InputError(
          where,
          fmt::format("the {} plugin {} would give wrong results. It fails the check '{}': {}",
                      source.entry->kind, in_quotes(source.name), property, failure),
          fmt::format("Mend it; 'ermine plugins check {}' lists every fault", source.file.string()));
    }
  }

  void check(const Penalty& penalty, Index size) const {
    Verdict verdict;
    check_penalty(penalty, verdict, Scrutiny::before_use, size);
    refuse_if_wrong(verdict);
  }
};

/// A penalty that is checked on as many coefficients as its first call brings.
class CheckedPenalty : public Penalty {
 public:
  /// Shared by a penalty and its multiples, so that tuning checks once.
  struct Check {
    PluginInUse in_use;
    std::atomic<bool> passed = false;
  };

  CheckedPenalty(std::unique_ptr<Penalty> own, std::shared_ptr<Check> check)
      : own_(std::move(own)), check_(std::move(check)) {}

  [[nodiscard]] double value(In w) const override { return checked(w).value(w); }
  void prox(In w, double step, Out result) const override { checked(w).prox(w, step, result); }
  void prox_derivative(In w, double step, In direction, Out result) const override {
    checked(w).prox_derivative(w, step, direction, result);
  }
  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override {
    return std::make_unique<CheckedPenalty>(own_->scaled(factor), check_);
  }
  [[nodiscard]] bool separable() const override { return own_->separable(); }

 private:
  [[nodiscard]] const Penalty& checked(In w) const {
    if (!check_->passed && !w.empty()) {
      check_->in_use.check(*own_, std::ssize(w));
      check_->passed = true;
    }
    return *own_;
  }

  std::unique_ptr<Penalty> own_;
  std::shared_ptr<Check> check_;
};

}  // namespace

std::unique_ptr<Plugin> checked_before_use(std::unique_ptr<Plugin> plugin, const LoadedPlugin& source,
                                           const std::string& where) {
  const PluginInUse in_use{source, where};
  if (const auto* loss = dynamic_cast<const Loss*>(plugin.get())) {
    Verdict verdict;
    check_loss(*loss, verdict, Scrutiny::before_use);
    in_use.refuse_if_wrong(verdict);
  }
  const auto* penalty = dynamic_cast<const Penalty*>(plugin.get());
  if (penalty == nullptr) return plugin;
  if (penalty->elastic()) {  // it suits any size, and the solvers may never call it
    in_use.check(*penalty, usual_check_size);
    return plugin;
  }
  const auto check = std::make_shared<CheckedPenalty::Check>();
  check->in_use = in_use;
  return std::make_unique<CheckedPenalty>(std::unique_ptr<Penalty>(static_cast<Penalty*>(plugin.release())),
                                          check);
}

}  // namespace ermine
