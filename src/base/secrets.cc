#include "base/secrets.h"

#include "base/text.h"

namespace tic {
namespace {

constexpr std::string_view kSchemeEnd = "://";

bool is_host_and_port(std::string_view authority) {
  const size_t colon = authority.rfind(':');
  return colon == std::string_view::npos || authority.ends_with(']') ||
         parse_number<int>(authority.substr(colon + 1)).has_value();
}

// `address` is what follows the scheme.
std::string_view without_user(std::string_view address) {
  const std::string_view authority = address.substr(0, address.find_first_of("/?#"));
  size_t at = authority.rfind('@');
  // A password that was pasted without percent-encoding may hold any of those three.
  if (!is_host_and_port(authority.substr(at + 1))) at = address.rfind('@');
  return address.substr(at + 1);
}

}  // namespace

std::string without_secrets(std::string_view url) {
  const size_t scheme_end = url.find(kSchemeEnd);
  if (scheme_end == std::string_view::npos) return std::string(url);
  const std::string_view scheme = url.substr(0, scheme_end + kSchemeEnd.size());
  const std::string_view address = without_user(url.substr(scheme.size()));
  return std::string(scheme).append(address.substr(0, address.find_first_of("?#")));
}

std::string redact_urls(std::string_view text) {
  std::string redacted;
  for (size_t start = text.find(kSchemeEnd); start != std::string_view::npos;
       start = text.find(kSchemeEnd)) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t\n", start));
    // Trailing punctuation belongs to the sentence, not to the URL.
    const size_t end = word.find_last_not_of("\"').,:;") + 1;
    redacted += without_secrets(text.substr(0, end));
    text.remove_prefix(end);
  }
  return redacted.append(text);
}

}  // namespace tic
