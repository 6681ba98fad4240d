#include <nlohmann/json.hpp>

#include "tools/benchmark/benchmark_report.h"
#include "tools/benchmark/published.h"
#include "tools/benchmark/verdict.h"

namespace tic {
namespace {

using Json = nlohmann::ordered_json;

template <typename T, typename Convert>
Json or_null(const std::optional<T>& value, Convert convert) {
  return value ? Json(convert(*value)) : Json();
}

double mebibytes(size_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

Json plan_object(const Subject& subject, const StepWork& work) {
  return {{"model_name", subject.model_name},
          {"image_size", subject.image_size},
          {"num_classes", subject.classes},
          {"batch_size", subject.batch_size},
          {"num_clones", subject.clones},
          {"devices_per_clone", subject.devices_per_clone},
          {"device", subject.device},
          {"kernels", work.kernels},
          {"multiply_adds", work.multiply_adds},
          {"bytes_moved", work.bytes_moved},
          {"passes", work.passes()},
          {"convolutions_without_tensor_cores",
           subject.on_cpu ? Json() : Json(work.convolutions_without_tensor_cores)},
          {"precision", name_of(subject.precision)},
          {"planned_memory_mb", mebibytes(work.memory_bytes)}};
}

Json spread_object(const Spread& spread) {
  return {{"median", spread.median},
          {"p10", spread.low},
          {"p90", spread.high},
          {"count", spread.count}};
}

Json real_data_object(const RealData& data) {
  return {{"images_per_sec", data.images_per_sec},
          {"time_ratio", spread_object(data.time_ratio)},
          {"input_waiting_share", data.waiting_share},
          {"input_threads", data.input.resources.threads},
          {"slowest_stage", slowest_stage(data.input.times)},
          {"cache_filling_images_per_sec",
           or_null(data.input.filling_images_per_sec, std::identity())}};
}

Json ceilings_object(const Measurements& measured) {
  if (!measured.ceilings) return {};
  return {{"flops_per_sec", measured.ceilings->flops},
          {"bytes_per_sec", measured.ceilings->bytes},
          {"arithmetic_share", measured.arithmetic_share()},
          {"memory_share", measured.memory_share()}};
}

Json published_list(const Subject& subject) {
  Json list = Json::array();
  for (const PublishedFigure& figure : published_figures(subject)) {
    list.push_back({{"card", figure.gpu},
                    {"precision", figure.precision},
                    {"images_per_sec", figure.images_per_sec},
                    {"source", figure.source}});
  }
  return list;
}

Json scaling_list(const Measurements& measured) {
  Json list = Json::array();
  for (const ScalingRow& row : measured.scaling) {
    list.push_back({{"num_clones", row.clones},
                    {"images_per_sec", measured.images_per_sec(row)},
                    {"step_secs", spread_object(row.step_secs)},
                    {"speed_up", measured.speed_up(row)},
                    {"efficiency", measured.efficiency(row)}});
  }
  return list;
}

Json shape_list(const Types& types) {
  Json list = Json::array();
  for (const TensorType& type : types) list.push_back(type.shape);
  return list;
}

Json profile_object(const Profile& profile) {
  Json object = {{"secs", profile.seconds}};
  for (const ProfileRow& row : profile.ops) {
    object["ops"].push_back({{"op", row.op}, {"runs", row.runs}, {"secs", row.seconds}});
  }
  for (const ProfileRow& row : profile.kernels) {
    object["kernels"].push_back({{"op", row.op},
                                 {"inputs", shape_list(row.types.in)},
                                 {"outputs", shape_list(row.types.out)},
                                 {"library", row.library},
                                 {"runs", row.runs},
                                 {"secs", row.seconds}});
  }
  return object;
}

std::string_view name_of(Verdict::Kind kind) {
  switch (kind) {
    case Verdict::Kind::kAsExpected:
      return "as_expected";
    case Verdict::Kind::kInputBound:
      return "input_bound";
    case Verdict::Kind::kSlow:
      return "slow";
    case Verdict::Kind::kUnjudged:
      break;
  }
  return "not_judged";
}

}  // namespace

std::string as_json(const BenchmarkReport& report) {
  const Measurements& measured = report.measured;
  Json json = plan_object(measured.subject, measured.work);
  json["images_per_sec"] = measured.images_per_sec();
  json["input_images_per_sec"] =
      or_null(measured.real_data, [](const RealData& data) { return data.input.images_per_sec; });
  json["first_step_secs"] = measured.first_step_secs;
  json["first_loss"] = measured.first_loss;
  json["peak_memory_mb"] = mebibytes(measured.peak_memory_bytes);
  json["gpu_memory_mb"] = or_null(measured.gpu_memory_bytes, mebibytes);
  json["step_secs"] = spread_object(measured.step_secs);
  json["core_waiting_share"] = or_null(measured.core_waiting_share, std::identity());
  json["real_data"] = or_null(measured.real_data, real_data_object);
  json["ceilings"] = ceilings_object(measured);
  json["published"] = published_list(measured.subject);
  json["scaling"] = scaling_list(measured);
  json["plain_clones_images_per_sec"] =
      or_null(measured.plain_clones_images_per_sec, std::identity());
  json["profile"] = or_null(report.profile, profile_object);

  const Verdict verdict = judge(measured);
  json["verdict"] = name_of(verdict.kind);
  json["reasons"] = verdict.reasons;
  json["advice"] = verdict.advice;
  return json.dump() + "\n";
}

std::string as_json(const StepPlan& plan) {
  Json json = plan_object(plan.subject, plan.work);
  json["available_memory_mb"] = mebibytes(plan.available_bytes);
  return json.dump() + "\n";
}

}  // namespace tic
