#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <ermine/base/error.hpp>

// Bytes for another rank of the same build. They follow the layout in memory, so they are never stored. A type
// joins in with `template <class Io> void fields(Io&, Type&)`.
namespace ermine {

template <bool reading>
class Packing {
 public:
  std::string bytes;      ///< written so far
  std::string_view rest;  ///< still to be read

  template <class... Items>
  void operator()(Items&... items) {
    (one(items), ...);
  }

  void raw(void* data, std::size_t size) {
    if (size == 0) return;
    if constexpr (reading) {
      if (size > rest.size()) throw ComputeError("a message from another rank is damaged");
      std::memcpy(data, rest.data(), size);
      rest.remove_prefix(size);
    } else {
      bytes.append(static_cast<const char*>(data), size);
    }
  }

 private:
  template <class Item>
  void one(Item& item) {
    if constexpr (std::is_arithmetic_v<Item> || std::is_enum_v<Item>) {
      raw(&item, sizeof item);
    } else if constexpr (requires { typename Item::allocator_type; }) {
      std::size_t size = item.size();
      one(size);
      item.resize(size);
      if constexpr (std::is_arithmetic_v<typename Item::value_type>) {
        raw(item.data(), size * sizeof(typename Item::value_type));
      } else {
        for (auto& entry : item) one(entry);
      }
    } else {
      fields(*this, item);
    }
  }
};

template <class... Items>
std::string pack(Items&... items) {
  Packing<false> writer;
  writer(items...);
  return std::move(writer.bytes);
}

template <class... Items>
void unpack(std::string_view bytes, Items&... items) {
  Packing<true> reader{"", bytes};
  reader(items...);
}

}  // namespace ermine
