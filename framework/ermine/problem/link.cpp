#include <ermine/model/metric.hpp>
#include <ermine/problem/link.hpp>

namespace ermine {

Vector responses(const Loss& loss, const Vector& z) {
  Vector means(z.size());
  loss.response(in(z), out(means));
  return z.array().isNaN().select(undefined, means);
}

Link link_of(const Loss& loss) {
  const Eigen::Array3d probes(-2.3, 0.4, 3.1);
  const Vector means = responses(loss, probes);
  if (loss.traits().labels == Labels::binary)
    return means.isApprox((probes / 2).tanh().matrix()) ? Link::logit : Link::other;
  if (has_identity_response(loss)) return Link::identity;
  return means.isApprox(probes.exp().matrix()) ? Link::log : Link::other;
}

Vector excess_losses(const Loss& loss, const Vector& z, const Vector& y) {
  const auto losses_at = [&](const Vector& predictions) {
    Vector losses(y.size());
    loss.value(in(predictions), in(y), out(losses));
    return losses;
  };
  Vector excess = losses_at(z);
  // A count of 0 is predicted perfectly only in the limit, for which the least positive number stands.
  if (link_of(loss) == Link::log)
    excess -= losses_at(y.cwiseMax(std::numeric_limits<double>::min()).array().log());
  return z.array().isNaN().select(undefined, excess.cwiseMax(0));
}

}  // namespace ermine
