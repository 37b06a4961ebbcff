#include <filesystem>

#include <dlfcn.h>

#include <ermine/base/error.hpp>
#include <ermine/data/arrow_file.hpp>

namespace ermine {

bool is_arrow_file(ByteSource& source) {
  using namespace std::string_view_literals;
  const std::string_view start = source.peek(8);
  return start.starts_with("PAR1\x15") || start == "ARROW1\0\0"sv || start == "FEA1\0\0\0\0"sv;
}

std::unique_ptr<Table> read_arrow_file(ByteSource& source) {
  Dl_info core{};
  dladdr(reinterpret_cast<void*>(&is_arrow_file), &core);
  const auto module = std::filesystem::path(core.dli_fname).parent_path() / "ermine" / "arrow_reader.so";
  if (!std::filesystem::exists(module)) {
    throw InputError(source.path(),
                     "this is a Parquet or Feather file, and this ermine was built without Arrow",
                     "Save the table as CSV, or build ermine in the environment of conda-environment.yaml");
  }
  void* library = dlopen(module.c_str(), RTLD_NOW);  // never closed: the table's code is in it
  void* reader = library != nullptr ? dlsym(library, "ermine_read_arrow") : nullptr;
  if (reader == nullptr)
    throw InputError(module, dlerror(), "Build ermine again with the Arrow that is installed");
  std::string bytes;
  source.read(bytes);
  std::unique_ptr<Table> table;
  reinterpret_cast<ArrowReader*>(reader)(bytes, source.path(), table);
  return table;
}

}  // namespace ermine
