#pragma once

#include <string>
#include <string_view>

// The one place where bytes become text, through ICU. It lies outside src/base so that the GPU
// plug-in does not need ICU. It must use only what libicuuc holds itself, because the GPU bundle
// ships an empty libicudata.
namespace tic {

// A user's text file as UTF-8, from UTF-8 or from UTF-16 with a byte-order mark. The mark is
// dropped. Other bytes, and zero bytes, fail with "<file_name>, line N: " and the advice to save
// the file as UTF-8.
std::string decode_text(std::string_view bytes, std::string_view file_name);

// For lists of paths and for the files that this program writes, whose names come from the file
// system and may be any bytes. They stay as they are, unless an editor has added a byte-order mark.
std::string decode_if_marked(std::string_view bytes);

// Case-folded and in NFC, so it is equal for names that differ only in case, or in whether accents
// are separate code points, as on macOS. A name that is not UTF-8 stays as it is.
std::string folded_name(std::string_view name);

}  // namespace tic
