#pragma once

#include <string>
#include <string_view>

// Removes credentials from URLs: the password, and the query, which may be a signature.
namespace tic {

// The URL without its user, password, query and fragment.
std::string without_secrets(std::string_view url);

// The same for each URL in a text. Every Error and every line of the log goes through it.
std::string redact_urls(std::string_view text);

}  // namespace tic
