#include "io/text/json_file.h"

#include "base/error.h"
#include "base/text.h"
#include "io/text/unicode.h"

namespace tic {

void fail_as_not_json(const std::string& file, const nlohmann::json::exception& error) {
  const std::string_view reason = error.what();
  fail("{} is not JSON: {}. Mend it, or download it again", file,
       reason.substr(reason.find(' ') + 1));
}

nlohmann::json read_json_object(const fs::path& file) {
  const std::string text = join(split_lines(decode_text(read_file(file), file.string())), "\n");
  nlohmann::json json;
  try {
    json =
        nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception& error) {
    fail_as_not_json(file.string(), error);
  }
  if (!json.is_object()) fail("{} is no JSON object. Download it again", file.string());
  return json;
}

}  // namespace tic
