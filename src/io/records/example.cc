#include "io/records/example.h"

#include <iterator>
#include <limits>

#include "io/records/example.pb.h"

namespace tic {
namespace {

template <typename T, typename List>
std::vector<T> take_values(List* list) {
  auto& values = *list->mutable_values();
  return {std::make_move_iterator(values.begin()), std::make_move_iterator(values.end())};
}

Feature take_feature(proto::Feature& message) {
  if (message.has_floats()) return take_values<float>(message.mutable_floats());
  if (message.has_integers()) return take_values<int64_t>(message.mutable_integers());
  return take_values<std::string>(message.mutable_strings());
}

void store_feature(const std::vector<std::string>& values, proto::Feature& message) {
  *message.mutable_strings()->mutable_values() = {values.begin(), values.end()};
}

void store_feature(const std::vector<float>& values, proto::Feature& message) {
  *message.mutable_floats()->mutable_values() = {values.begin(), values.end()};
}

void store_feature(const std::vector<int64_t>& values, proto::Feature& message) {
  *message.mutable_integers()->mutable_values() = {values.begin(), values.end()};
}

}  // namespace

std::optional<Example> parse_example(std::string_view bytes) {
  if (bytes.size() > std::numeric_limits<int>::max()) return std::nullopt;
  proto::Example message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return std::nullopt;

  Example example;
  for (proto::NamedFeature& entry : *message.mutable_features()->mutable_entries()) {
    example[entry.key()] = take_feature(*entry.mutable_value());
  }
  return example;
}

std::string serialize_example(const Example& example) {
  proto::Example message;
  for (const auto& [key, feature] : example) {
    proto::NamedFeature& entry = *message.mutable_features()->add_entries();
    entry.set_key(key);
    std::visit([&](const auto& values) { store_feature(values, *entry.mutable_value()); }, feature);
  }
  return message.SerializeAsString();
}

}  // namespace tic
