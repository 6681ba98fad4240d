#include "io/text/unicode.h"

#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstdint>

#include "base/error.h"

namespace tic {
namespace {

constexpr std::string_view kUtf8 = "UTF-8";

// Removes a byte-order mark of UTF-8 or UTF-16, and returns its encoding. UTF-8 if there is none.
std::string_view take_encoding(std::string_view& bytes) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t length = 0;
  const std::string_view start = bytes.substr(0, 4);
  const char* name = ucnv_detectUnicodeSignature(start.data(), start.size(), &length, &status);
  const std::string_view encoding = name != nullptr ? name : "";
  if (encoding != kUtf8 && !encoding.starts_with("UTF-16")) return kUtf8;
  bytes.remove_prefix(length);
  return encoding;
}

// Appends to `text` as UTF-8. Returns false if `on_invalid` stopped at an invalid sequence.
bool append_decoded(std::string_view bytes, std::string_view encoding,
                    UConverterToUCallback on_invalid, std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(std::string(encoding).c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), on_invalid, nullptr, nullptr, nullptr, &status);
  ensure(U_SUCCESS(status), "ICU converts UTF-8 and UTF-16");

  // The converter holds back a character that spans two chunks, so the buffer has room to spare.
  constexpr size_t kChunkBytes = 4096;
  UChar buffer[2 * kChunkBytes];
  text.reserve(bytes.size());
  while (!bytes.empty() && U_SUCCESS(status)) {
    const char* chunk = bytes.begin();
    bytes.remove_prefix(std::min(bytes.size(), kChunkBytes));
    UChar* end = buffer;
    ucnv_toUnicode(converter.getAlias(), &end, std::end(buffer), &chunk, bytes.begin(), nullptr,
                   /*flush=*/bytes.empty(), &status);
    icu::UnicodeString(buffer, static_cast<int32_t>(end - buffer)).toUTF8String(text);
  }
  return U_SUCCESS(status);
}

// The number of the line on which the text ends, as split_lines counts them.
int64_t last_line_of(std::string_view text) {
  int64_t line = 1;
  for (char previous = 0; const char letter : text) {
    if (letter == '\r' || (letter == '\n' && previous != '\r')) ++line;
    previous = letter;
  }
  return line;
}

}  // namespace

std::string decode_text(std::string_view bytes, std::string_view file_name) {
  const std::string_view encoding = take_encoding(bytes);
  std::string text;
  const bool is_valid = append_decoded(bytes, encoding, UCNV_TO_U_CALLBACK_STOP, text);
  if (const size_t zero = text.find('\0'); zero != std::string::npos) {
    fail("{}, line {}: this is not text, as it holds a zero byte. Save the file as UTF-8",
         file_name, last_line_of(std::string_view(text).substr(0, zero)));
  }
  if (!is_valid) {
    fail("{}, line {}: this is not valid {}. Save the file as UTF-8", file_name, last_line_of(text),
         encoding);
  }
  return text;
}

std::string decode_if_marked(std::string_view bytes) {
  const std::string_view encoding = take_encoding(bytes);
  if (encoding == kUtf8) return std::string(bytes);
  std::string text;
  append_decoded(bytes, encoding, UCNV_TO_U_CALLBACK_SUBSTITUTE, text);
  return text;
}

std::string folded_name(std::string_view name) {
  std::string text;
  icu::UnicodeString wide = icu::UnicodeString::fromUTF8(name);
  if (wide.toUTF8String(text) != name) return std::string(name);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  ensure(U_SUCCESS(status), "ICU has NFC built in");
  text.clear();
  return nfc->normalize(wide.foldCase(), status).toUTF8String(text);
}

}  // namespace tic
