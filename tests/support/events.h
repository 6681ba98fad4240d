#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/folders.h"
#include "io/bytes.h"
#include "io/records/histogram.h"
#include "io/records/tfrecord.h"

// Reads events field by field, so that the tests owe nothing to the writer's events.proto.
namespace tic {

struct ReadEvent {
  double wall_time = 0;
  int64_t step = 0;
  std::string file_version;
  bool starts_session = false;
  std::map<std::string, float> scalars;
  std::map<std::string, Histogram> histograms;
};

namespace wire {

struct Field {
  uint64_t number = 0;
  uint64_t integer = 0;
  std::string_view bytes;
};

inline uint64_t take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    const uint64_t byte = from_bytes<uint8_t>(bytes);
    bytes.remove_prefix(1);
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
}

inline std::vector<Field> fields_of(std::string_view message) {
  enum Kind { kVarint = 0, kFixed64 = 1, kFixed32 = 5 };
  std::vector<Field> fields;
  while (!message.empty()) {
    const uint64_t key = take_varint(message);
    Field& field = fields.emplace_back(Field{key / 8});
    const uint64_t kind = key % 8;
    if (kind == kVarint) {
      field.integer = take_varint(message);
      continue;
    }
    const size_t length = kind == kFixed64 ? 8 : kind == kFixed32 ? 4 : take_varint(message);
    field.bytes = message.substr(0, length);
    message = message.substr(length);
  }
  return fields;
}

inline Histogram parse_histogram(std::string_view message) {
  std::map<uint64_t, std::vector<double>> doubles;
  for (const Field& field : fields_of(message)) {
    for (size_t at = 0; at < field.bytes.size(); at += sizeof(double)) {
      doubles[field.number].push_back(from_bytes<double>(field.bytes.substr(at)));
    }
  }
  const auto one = [&](int number) { return doubles[number].empty() ? 0 : doubles[number][0]; };
  return {one(1), one(2), one(3), one(4), one(5), doubles[6], doubles[7]};
}

inline void add_summary(std::string_view message, ReadEvent& event) {
  for (const Field& value : fields_of(message)) {
    std::string tag;
    for (const Field& field : fields_of(value.bytes)) {
      if (field.number == 1) tag = field.bytes;
      if (field.number == 2) event.scalars[tag] = from_bytes<float>(field.bytes);
      if (field.number == 5) event.histograms[tag] = parse_histogram(field.bytes);
    }
  }
}

inline ReadEvent parse_event(std::string_view message) {
  ReadEvent event;
  for (const Field& field : fields_of(message)) {
    if (field.number == 1) event.wall_time = from_bytes<double>(field.bytes);
    if (field.number == 2) event.step = field.integer;
    if (field.number == 3) event.file_version = field.bytes;
    if (field.number == 5) add_summary(field.bytes, event);
    if (field.number == 7) event.starts_session = fields_of(field.bytes).at(0).integer == 1;
  }
  return event;
}

}  // namespace wire

// From all the folder's files of events, in TensorBoard's order.
inline std::vector<ReadEvent> read_events(const fs::path& folder) {
  std::vector<ReadEvent> events;
  for (const std::string& name : list_folder(folder).files) {
    if (!name.starts_with("events.out.tfevents.")) continue;
    const InputFile file(folder / name);
    for (Record record; record.end < file.size();) {
      record = read_record(file, record.end);
      events.push_back(wire::parse_event(record.data));
    }
  }
  return events;
}

}  // namespace tic
