#include "base/unicode.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace tic {

std::string folded_name(std::string_view name) {
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name),
                   &folded, static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  const std::unique_ptr<void, void (*)(void*)> owner(folded, std::free);
  if (length < 0) return std::string(name);
  return {reinterpret_cast<const char*>(folded), static_cast<size_t>(length)};
}

}  // namespace tic
