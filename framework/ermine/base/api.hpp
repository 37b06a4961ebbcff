#pragma once

/// Everything is built with hidden visibility; this marks what crosses between libraries.
#define ERMINE_API __attribute__((visibility("default")))

/// Compiles a loop once for each x86-64 level and picks one at load time, so one binary is quick everywhere.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
#define ERMINE_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ERMINE_VECTORISED
#endif
