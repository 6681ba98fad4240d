#pragma once

#include <string>
#include <string_view>

// A URL's password and its query, which may be a signature, are for the server alone.
namespace tic {

// The URL without its user, password, query and fragment.
std::string without_secrets(std::string_view url);

// The same for each URL in a text. Every Error and every line of the log goes through it.
std::string redact_urls(std::string_view text);

}  // namespace tic
