#pragma once

#include <ermine/problem/gradient.hpp>
#include <ermine/problem/yardstick.hpp>

namespace ermine {

/// Second-order steps for any penalty. They move the prox's argument u, with w = prox(u), and need no step
/// small enough for the largest column. So they also serve columns of unlike scale, where gradient steps crawl.
class ProxNewton {
 public:
  ProxNewton(const Problem& problem, const Yardstick& yardstick);

  /// `subgradient` is one of the penalty at w, and `gradient_step` is the longest that is stable.
  void start_at(Vector w, Vector subgradient, double gradient_step);
  /// Gives the number of linear systems that this took.
  int advance();

  [[nodiscard]] const Vector& w() const { return here_.w; }
  [[nodiscard]] double optimality() const { return here_.optimality; }
  /// Whether w is a value of the prox, whose optimality is below `aim` or as low as rounding allows.
  [[nodiscard]] bool reached(double aim) const;
  /// Takes Newton steps for as long as they shrink. Gives the last one's length, as an estimate of the error
  /// left.
  double polish();

 private:
  struct Point {
    Vector w;
    LossGradient loss;
    double objective = 0;
    double optimality = 0;
  };
  /// A step of u, and where the prox's tangent then puts w.
  struct Target {
    Vector du;
    Vector w;
  };

  struct Trial {
    Point point;
    Vector subgradient;
    double length = 0;
  };

  [[nodiscard]] Point evaluate(Vector w) const;
  /// Rounding can hide a fall of the objective; then the optimality decides.
  [[nodiscard]] bool improves(const Point& point) const;
  /// The mean loss's Hessian at w, times v.
  [[nodiscard]] Vector curved(const Vector& v) const;
  /// A Newton step from u, where p = prox(u), towards a root of (the gradient of the loss's quadratic model at
  /// p) + (u - p) / t. With `damped`, the gradient has (p - w) / t added.
  [[nodiscard]] std::optional<Target> solve(const Vector& u, const Vector& p, double t, bool damped) const;
  [[nodiscard]] std::optional<Trial> newton_trial() const;
  void accept(Trial& trial);
  /// Whether it gained enough to make a damped step needless.
  bool try_newton_step();
  int take_damped_step();
  void move_to(Point point);

  const Problem& problem_;
  const Yardstick& yardstick_;
  Point here_;
  Vector curvatures_;              ///< of the mean loss, at w
  Vector anchor_;                  ///< the latest value of the prox: w, unless a search stopped short of it
  Vector subgradient_;             ///< at the anchor
  double reach_ = 0;               ///< the t of the next damped step
  double last_length_ = infinity;  ///< of a Newton step
  bool settled_ = false;           ///< the latest Newton step moved w by rounding alone
};

}  // namespace ermine
