#pragma once

// The one header that a plugin needs.

#include <ermine/model/design.hpp>
#include <ermine/model/loss.hpp>
#include <ermine/model/metric.hpp>
#include <ermine/model/penalty.hpp>
#include <ermine/model/selector.hpp>

/// Raised whenever a change to the interfaces would break a built plugin.
#define ERMINE_INTERFACE_VERSION 2

#define ERMINE_TEXT_OF(x) #x
#define ERMINE_TEXT(x) ERMINE_TEXT_OF(x)
#if defined(_LIBCPP_VERSION)
#define ERMINE_STANDARD_LIBRARY "libc++"
#elif defined(_GLIBCXX_DEBUG)
#define ERMINE_STANDARD_LIBRARY "libstdc++ in debug mode"
#else
#define ERMINE_STANDARD_LIBRARY "libstdc++ ABI " ERMINE_TEXT(_GLIBCXX_USE_CXX11_ABI)
#endif

/// Plain text that the loader compares before it touches any C++ object of the plugin.
#define ERMINE_STAMP "interface " ERMINE_TEXT(ERMINE_INTERFACE_VERSION) ", " ERMINE_STANDARD_LIBRARY

namespace ermine {

struct PluginEntry {
  const char* kind;
  const char* summary;
  Plugin* (*create)(Params&);
};

template <class Type>
Plugin* create_plugin(Params& params) {
  if constexpr (std::is_constructible_v<Type, Params&>) {
    return new Type(params);
  } else {
    return new Type();
  }
}

}  // namespace ermine

/// Exports a class as this library's plugin. The library's file name is the name in a spec.
#define ERMINE_PLUGIN(Type, summary)                                                 \
  extern "C" ERMINE_API const char ermine_stamp[] = ERMINE_STAMP;                    \
  extern "C" ERMINE_API const ermine::PluginEntry ermine_plugin{Type::kind, summary, \
                                                                ermine::create_plugin<Type>};
