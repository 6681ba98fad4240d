#include "io/detection/text_proto.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <cmath>
#include <optional>
#include <regex>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "io/detection/limits.pb.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

namespace protobuf = google::protobuf;
using Field = protobuf::FieldDescriptor;
using FieldPlaces = protobuf::TextFormat::ParseInfoTree;

constexpr int64_t kMaxTextProtoBytes = 16 << 20;

class FirstError final : public protobuf::io::ErrorCollector {
 public:
  void AddError(int line_from_0, int /*column*/, const std::string& text) override {
    if (!message.empty()) return;
    line = line_from_0 + 1;
    message = text;
  }

  int line = 0;
  std::string message;
};

// The parser's own words name a type of our schema, which means nothing to a user.
std::string in_users_words(const std::string& message) {
  static const std::regex unknown(
      R"re(Message type "([\w.]+)" has no field named "(\w{1,200})"\.)re");
  constexpr size_t kLongest = 400;
  const std::string start = message.substr(0, kLongest);
  std::smatch parts;
  if (!std::regex_match(start, parts, unknown)) {
    return fmt::format("{}. Mend it there", start.substr(0, start.find_last_not_of('.') + 1));
  }
  const protobuf::Descriptor& type =
      *protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(parts.str(1));
  std::vector<std::string> known(type.field_count());
  for (int k = 0; k < type.field_count(); ++k) known[k] = type.field(k)->name();
  if (const std::optional<std::string> guess = nearest(parts.str(2), known)) {
    return fmt::format("{} is not supported. Did you mean {}?", parts.str(2), *guess);
  }
  return fmt::format("{} is not supported. Remove it. The fields that may stand there are: {}",
                     parts.str(2), known.empty() ? "none" : join(known, ", "));
}

// Nothing for text and for a message. `index` is -1 unless the field is repeated.
std::optional<double> number_in(const protobuf::Message& message, const Field& field, int index) {
  const protobuf::Reflection& values = *message.GetReflection();
  if (field.cpp_type() == Field::CPPTYPE_FLOAT) {
    return index < 0 ? values.GetFloat(message, &field)
                     : values.GetRepeatedFloat(message, &field, index);
  }
  if (index >= 0) return std::nullopt;
  if (field.cpp_type() == Field::CPPTYPE_INT32) return values.GetInt32(message, &field);
  if (field.cpp_type() == Field::CPPTYPE_UINT32) return values.GetUInt32(message, &field);
  return std::nullopt;
}

std::string text_in(const protobuf::Message& message, const Field& field, int index) {
  std::string text;
  protobuf::TextFormat::PrintFieldValueToString(message, &field, index, &text);
  return text;
}

// What the value should have been. Empty if it is allowed.
std::string unmet_limit(const protobuf::Message& message, const Field& field, int index) {
  const protobuf::FieldOptions& limits = field.options();
  if (limits.GetExtension(proto::fixed)) {
    const protobuf::Message& unset =
        *protobuf::MessageFactory::generated_factory()->GetPrototype(message.GetDescriptor());
    const std::string usual = text_in(unset, field, index);
    return text_in(message, field, index) == usual ? "" : usual;
  }
  const std::optional<double> number = number_in(message, field, index);
  if (!number) return "";
  if (!std::isfinite(*number)) return "a finite number";
  if (limits.HasExtension(proto::above) && *number <= limits.GetExtension(proto::above)) {
    return fmt::format("a number above {}", limits.GetExtension(proto::above));
  }
  if (limits.HasExtension(proto::at_least) && *number < limits.GetExtension(proto::at_least)) {
    return fmt::format("at least {}", limits.GetExtension(proto::at_least));
  }
  if (limits.HasExtension(proto::at_most) && *number > limits.GetExtension(proto::at_most)) {
    return fmt::format("at most {}", limits.GetExtension(proto::at_most));
  }
  return "";
}

void check_limits(const protobuf::Message& message, const FieldPlaces& places,
                  const std::string& file_name) {
  const protobuf::Reflection& values = *message.GetReflection();
  std::vector<const Field*> fields;
  values.ListFields(message, &fields);
  for (const Field* field : fields) {
    const int count = field->is_repeated() ? values.FieldSize(message, field) : 1;
    for (int k = 0; k < count; ++k) {
      const int index = field->is_repeated() ? k : -1;
      if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
        check_limits(index < 0 ? values.GetMessage(message, field)
                               : values.GetRepeatedMessage(message, field, index),
                     *places.GetTreeForNested(field, index), file_name);
      } else if (const std::string wanted = unmet_limit(message, *field, index); !wanted.empty()) {
        // A list in brackets has one place for all its values.
        const int line = std::max(places.GetLocation(field, index).line,
                                  places.GetLocation(field, std::min(index, 0)).line);
        fail("{}, line {}: {}: {} is not supported. Make it {}", file_name, line + 1, field->name(),
             text_in(message, *field, index), wanted);
      }
    }
  }
}

}  // namespace

std::string read_text_proto_file(const fs::path& file) {
  const InputFile input(file);
  if (input.size() > kMaxTextProtoBytes) {
    fail("{} has {}, and a config or a label map may have {}. Check the path", file.string(),
         format_bytes(input.size()), format_bytes(kMaxTextProtoBytes));
  }
  return input.read(0, input.size());
}

void parse_text_proto(std::string_view contents, const std::string& file_name,
                      protobuf::Message& message) {
  FirstError error;
  FieldPlaces places;
  protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.WriteLocationsTo(&places);
  // The parser ends a comment only at a line feed.
  const std::string text = join(split_lines(decode_text(contents, file_name)), "\n");
  if (!parser.ParseFromString(text, &message)) {
    fail("{}, line {}: {}", file_name, error.line, in_users_words(error.message));
  }
  check_limits(message, places, file_name);
}

}  // namespace tic
