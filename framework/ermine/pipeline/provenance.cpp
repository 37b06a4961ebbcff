#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/loader/locations.hpp>
#include <ermine/numerics/lapack.hpp>
#include <ermine/pipeline/provenance.hpp>

namespace ermine {

const char* version() { return ERMINE_VERSION; }

std::string build_hash() {
  // Read once: the files may be replaced by an upgrade while this process runs on.
  static const std::string hash = [] {
    std::string hashes;
    for (const auto& file : own_binaries()) hashes += ByteSource(file).finish();
    return hashes;
  }();
  return hash;
}

Value provenance() {
  Value start;
  start.set("format_version", format_version);
  start.set("build", std::string("ermine ") + version() + ", " + ERMINE_COMPILER);
  start.set("blas_kernel", openblas_get_corename());
  start.set("threads", thread_count());
  return start;
}

std::string slow_kernel_note() {
#if defined(__x86_64__)
  const std::string kernel = lower_case(openblas_get_corename());
  if (__builtin_cpu_supports("avx2") && (kernel == "prescott" || kernel == "barcelona")) {
    return "OpenBLAS has not recognised this processor; setting OPENBLAS_CORETYPE=Haswell makes it several "
           "times quicker";
  }
#endif
  return "";
}

}  // namespace ermine
