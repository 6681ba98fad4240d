#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// tf.train.Example, which is what a dataset's records hold.
namespace tic {

using Feature = std::variant<std::vector<std::string>, std::vector<float>, std::vector<int64_t>>;
using Example = std::map<std::string, Feature, std::less<>>;

// Nothing, if the bytes are not an Example.
std::optional<Example> parse_example(std::string_view bytes);
std::string serialize_example(const Example& example);

// The feature's one value. Null if it is absent, of another type, or has more values or none.
template <typename T>
const T* single_value(const Example& example, std::string_view key) {
  const auto feature = example.find(key);
  if (feature == example.end()) return nullptr;
  const auto* values = std::get_if<std::vector<T>>(&feature->second);
  return values != nullptr && values->size() == 1 ? &values->front() : nullptr;
}

}  // namespace tic
