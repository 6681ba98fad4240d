// The reader of safetensors files.

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "io/bytes.h"
#include "io/checkpoints/stored_shape.h"
#include "io/checkpoints/stored_tensors.h"

namespace tic {
namespace {

using Json = nlohmann::json;

constexpr int64_t kLengthBytes = sizeof(uint64_t);
constexpr uint64_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.

float from_bfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

// A sign, five bits of exponent and ten of fraction.
float from_float16(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1f;
  const int fraction = bits & 0x3ff;
  float magnitude = std::ldexp(static_cast<float>(0x400 + fraction), exponent - 25);
  if (exponent == 0) magnitude = std::ldexp(static_cast<float>(fraction), -24);
  if (exponent == 0x1f) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

struct Encoding {
  std::string_view name;
  DType dtype;
  float (*widen)(uint16_t) = nullptr;

  int64_t element_bytes() const { return widen != nullptr ? sizeof(uint16_t) : size_of(dtype); }
};

constexpr Encoding kEncodings[] = {{"F32", DType::kFloat32},
                                   {"F16", DType::kFloat32, from_float16},
                                   {"BF16", DType::kFloat32, from_bfloat16},
                                   {"F64", DType::kFloat64},
                                   {"I32", DType::kInt32},
                                   {"I64", DType::kInt64},
                                   {"U8", DType::kUint8}};

struct Entry {
  const Encoding* encoding;
  TensorType type;
  int64_t offset;  // In the file.
};

[[noreturn]] void fail_as_damaged(const InputFile& file, std::string_view problem) {
  fail("{} is damaged or cut short: {}. Delete it, and copy or download it again",
       file.path().string(), problem);
}

std::string read_header(const InputFile& file) {
  if (file.size() < kLengthBytes) fail_as_damaged(file, "it has no header");
  const auto length = from_bytes<uint64_t>(file.read(0, kLengthBytes));
  if (length > std::min<uint64_t>(kMaxHeaderBytes, file.size() - kLengthBytes)) {
    fail_as_damaged(file, fmt::format("its header claims {} of its {} bytes", length, file.size()));
  }
  return file.read(kLengthBytes, length);
}

std::optional<std::vector<int64_t>> integers_at(const Json& object, const char* key) {
  const auto list = object.find(key);
  if (list == object.end() || !list->is_array()) return std::nullopt;
  if (!std::ranges::all_of(*list, &Json::is_number_integer)) return std::nullopt;
  return list->get<std::vector<int64_t>>();
}

// Nothing, for a type that DType lacks.
std::optional<Entry> parse_entry(const InputFile& file, int64_t values_start,
                                 const std::string& name, const Json& fields) {
  const auto shape = integers_at(fields, "shape");
  const auto span = integers_at(fields, "data_offsets");
  if (!shape || !span || span->size() != 2 || !fields.contains("dtype") ||
      !fields["dtype"].is_string()) {
    fail_as_damaged(file, fmt::format("the entry of {} is malformed", name));
  }
  const auto* encoding =
      std::ranges::find(kEncodings, fields["dtype"].get<std::string>(), &Encoding::name);
  if (encoding == std::end(kEncodings)) return std::nullopt;
  check_stored_shape(*shape, file.path(), name);

  const int64_t begin = span->front();
  const int64_t end = span->back();
  if (begin < 0 || end < begin || end > file.size() - values_start) {
    fail_as_damaged(file, fmt::format("{} lies outside its {} bytes", name, file.size()));
  }
  if (end - begin != element_count(*shape) * encoding->element_bytes()) {
    fail_as_damaged(file, fmt::format("{} has a size that does not fit its shape", name));
  }
  return Entry{encoding, {encoding->dtype, *shape}, values_start + begin};
}

Tensor read_entry(const InputFile& file, const Entry& entry) {
  Tensor tensor(entry.type, allocate_on_host(entry.type.bytes()));
  if (entry.encoding->widen == nullptr) {
    file.read_into(entry.offset, entry.type.bytes(), tensor.data());
    return tensor;
  }
  std::vector<uint16_t> narrow(entry.type.elements());
  file.read_into(entry.offset, narrow.size() * sizeof(uint16_t), narrow.data());
  std::ranges::transform(narrow, tensor.values<float>().begin(), entry.encoding->widen);
  return tensor;
}

}  // namespace

StoredTensors open_safetensors(const fs::path& path) {
  const auto file = std::make_shared<const InputFile>(path);
  const std::string text = read_header(*file);
  const Json header = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object()) fail_as_damaged(*file, "its header is not a JSON object");

  StoredTypes types;
  std::map<std::string, Entry> entries;
  for (const auto& [name, fields] : header.items()) {
    if (name == "__metadata__") continue;
    check_stored_name(name, path);
    const std::optional<Entry> entry = parse_entry(*file, kLengthBytes + text.size(), name, fields);
    if (!entry) continue;
    types[name] = entry->type;
    entries.emplace(name, *entry);
  }
  return {types,
          [file, entries](const std::string& name) { return read_entry(*file, entries.at(name)); }};
}

}  // namespace tic
