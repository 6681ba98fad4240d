#include "io/text/json_file.h"

#include "base/error.h"
#include "base/text.h"
#include "io/text/unicode.h"

namespace tic {

nlohmann::json read_json_object(const fs::path& file) {
  const std::string text = join(split_lines(decode_text(read_file(file), file.string())), "\n");
  nlohmann::json json;
  try {
    json =
        nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view reason = error.what();
    fail("{} is not JSON: {}. Mend it, or download it again", file.string(),
         reason.substr(reason.find(' ') + 1));
  }
  if (!json.is_object()) fail("{} is no JSON object. Download it again", file.string());
  return json;
}

}  // namespace tic
