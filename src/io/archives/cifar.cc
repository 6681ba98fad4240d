#include "io/archives/cifar.h"

#include <optional>
#include <string_view>

#include "base/error.h"
#include "io/byte_fields.h"

namespace tic {
namespace {

// Both versions store a picture's red plane, then its green and its blue. Its bytes lie `stride`
// apart.
void append_picture(std::string_view planes, size_t stride, std::string& pixels) {
  constexpr size_t kArea = kCifarSide * kCifarSide;
  for (size_t pixel = 0; pixel < kArea; ++pixel) {
    for (size_t channel = 0; channel < 3; ++channel) {
      pixels += planes[(channel * kArea + pixel) * stride];
    }
  }
}

std::optional<CifarBatch> parse_binary(std::string_view bytes) {
  constexpr size_t kRowBytes = 1 + kCifarPictureBytes;
  if (bytes.empty() || bytes.size() % kRowBytes != 0) return std::nullopt;
  CifarBatch batch;
  for (size_t at = 0; at < bytes.size(); at += kRowBytes) {
    batch.labels.push_back(bytes[at]);
    append_picture(bytes.substr(at + 1), 1, batch.pixels);
  }
  return batch;
}

constexpr char kStop = '.';
constexpr char kByte = 'K';
constexpr char kShortText = 'U';
constexpr char kLongText = 'T';
constexpr char kTrue = '\x88';

struct Instruction {
  char code = 0;
  std::string_view argument;
};

// Knows the instructions that Python 2 writes for a dict of lists and NumPy arrays.
std::optional<Instruction> take_instruction(std::string_view& pickle) {
  if (pickle.empty()) return std::nullopt;
  const char code = pickle.front();
  const auto is_one_of = [&](std::string_view codes) { return codes.find(code) != codes.npos; };
  size_t start = 1;
  size_t length = 0;
  if (code == kShortText || code == kLongText) {
    start += code == kShortText ? 1 : 4;
    length = little_endian_at(pickle, 1, start - 1);
  } else if (code == 'c') {  // A module's name and a class's, each on a line.
    length = pickle.find('\n', pickle.find('\n') + 1);
  } else if (is_one_of("\x80Kqh")) {
    length = 1;
  } else if (code == 'M') {
    length = 2;
  } else if (is_one_of("Jrj")) {
    length = 4;
  } else if (!is_one_of(".()]}NRabestu\x85\x86\x87\x88\x89")) {
    return std::nullopt;
  }
  if (start > pickle.size() || length > pickle.size() - start) return std::nullopt;
  const Instruction instruction{code, pickle.substr(start, length)};
  pickle.remove_prefix(start + length);
  return instruction;
}

// The labels are the bytes after the text "labels". The pixels are the one long text, and the
// instruction before it says whether NumPy stored them column by column.
std::optional<CifarBatch> parse_pickle(std::string_view pickle) {
  CifarBatch batch;
  std::string_view last_text;
  std::string_view data;
  bool is_by_column = false;
  for (char previous = 0; previous != kStop;) {
    const std::optional<Instruction> next = take_instruction(pickle);
    if (!next) return std::nullopt;
    if (next->code == kShortText) last_text = next->argument;
    if (next->code == kByte && last_text == "labels") batch.labels.push_back(next->argument[0]);
    if (next->code == kLongText) {
      data = next->argument;
      is_by_column = previous == kTrue;
    }
    previous = next->code;
  }

  const size_t count = batch.labels.size();
  if (count == 0 || data.size() != count * kCifarPictureBytes) return std::nullopt;
  for (size_t picture = 0; picture < count; ++picture) {
    const size_t start = is_by_column ? picture : picture * kCifarPictureBytes;
    append_picture(data.substr(start), is_by_column ? count : 1, batch.pixels);
  }
  return batch;
}

}  // namespace

CifarBatch read_cifar_batch(const fs::path& file) {
  const std::string bytes = read_file(file);
  std::optional<CifarBatch> batch =
      file.extension() == ".bin" ? parse_binary(bytes) : parse_pickle(bytes);
  if (!batch) fail("{} is cut short, or is no batch of CIFAR-10. Download it again", file.string());
  return std::move(*batch);
}

}  // namespace tic
