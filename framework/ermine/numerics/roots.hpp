#pragma once

#include <functional>

#include <ermine/base/api.hpp>

namespace ermine {

/// The root of a continuous function whose signs at `low` and `high` differ, to `bits` binary digits.
ERMINE_API double find_root(const std::function<double(double)>& function, double low, double high,
                            int bits = 50);

}  // namespace ermine
