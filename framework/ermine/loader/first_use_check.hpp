#pragma once

#include <ermine/loader/registry.hpp>

namespace ermine {

/// Checks an outside loss or penalty, as it was built, for the faults that would make results wrong. It throws
/// InputError, at `where`. A penalty may be made for one number of coefficients, so what is returned for it
/// checks itself when it is first given some.
std::unique_ptr<Plugin> checked_before_use(std::unique_ptr<Plugin> plugin, const LoadedPlugin& source,
                                           const std::string& where);

}  // namespace ermine
