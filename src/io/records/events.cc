#include "io/records/events.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <chrono>

#include "base/folders.h"
#include "io/records/events.pb.h"
#include "io/records/tfrecord.h"

namespace tic {
namespace {

double unix_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// An earlier file of the same second may end in half a record, after which nothing would be read.
fs::path new_file_in(const fs::path& folder) {
  utsname system{};
  uname(&system);
  for (auto time = static_cast<int64_t>(unix_time());; ++time) {
    fs::path file = folder / fmt::format("events.out.tfevents.{}.{}", time, system.nodename);
    if (!is_file(file)) return file;
  }
}

void append(const fs::path& file, int64_t step, proto::Event& event) {
  event.set_wall_time(unix_time());
  event.set_step(step);
  append_to_file(file, frame_record(event.SerializeAsString()));
}

void store(double scalar, proto::Summary::Value& message) {
  message.set_scalar(static_cast<float>(scalar));
}

void store(const Histogram& histogram, proto::Summary::Value& message) {
  proto::Histogram& stored = *message.mutable_histogram();
  stored.set_min(histogram.min);
  stored.set_max(histogram.max);
  stored.set_count(histogram.count);
  stored.set_sum(histogram.sum);
  stored.set_sum_of_squares(histogram.sum_of_squares);
  *stored.mutable_limits() = {histogram.limits.begin(), histogram.limits.end()};
  *stored.mutable_counts() = {histogram.counts.begin(), histogram.counts.end()};
}

}  // namespace

EventWriter::EventWriter(const fs::path& folder) : file_(new_file_in(folder)) {
  make_folders(folder);
  proto::Event event;
  event.set_file_version("brain.Event:2");
  append(file_, 0, event);
}

void EventWriter::start_session(int64_t step) const {
  proto::Event event;
  event.mutable_session_log()->set_status(proto::SessionLog::START);
  append(file_, step, event);
}

void EventWriter::write(int64_t step, const std::vector<TaggedValue>& values) const {
  proto::Event event;
  for (const TaggedValue& tagged : values) {
    proto::Summary::Value& message = *event.mutable_summary()->add_values();
    message.set_tag(tagged.tag);
    std::visit([&](const auto& value) { store(value, message); }, tagged.value);
  }
  append(file_, step, event);
}

}  // namespace tic
