#pragma once

#include <iconv.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// The ways in which editors save text.
namespace tic {

struct Saving {
  const char* encoding = "UTF-8";
  bool has_mark = false;
  std::string_view line_end = "\n";
};

// From UTF-8 with LF.
inline std::string saved_as(std::string_view text, const Saving& saving) {
  std::string plain = saving.has_mark ? "\xEF\xBB\xBF" : "";
  for (const char& letter : text) {
    plain += letter == '\n' ? saving.line_end : std::string_view(&letter, 1);
  }
  std::string saved(2 * plain.size(), '\0');
  char* from = plain.data();
  char* to = saved.data();
  size_t from_left = plain.size();
  size_t to_left = saved.size();
  iconv_t converter = iconv_open(saving.encoding, "UTF-8");
  iconv(converter, &from, &from_left, &to, &to_left);
  iconv_close(converter);
  ensure(from_left == 0, "the text can be encoded");
  saved.resize(saved.size() - to_left);
  return saved;
}

// Those that the program accepts. UTF-16 needs its byte-order mark.
inline std::vector<Saving> every_saving() {
  std::vector<Saving> savings;
  for (const char* encoding : {"UTF-8", "UTF-16LE", "UTF-16BE"}) {
    for (const bool has_mark : {false, true}) {
      if (!has_mark && encoding != std::string_view("UTF-8")) continue;
      for (const char* line_end : {"\n", "\r\n", "\r"}) {
        savings.push_back({encoding, has_mark, line_end});
      }
    }
  }
  return savings;
}

}  // namespace tic
