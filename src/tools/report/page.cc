#include "tools/report/page.h"

#include <fmt/core.h>

#include <cmath>

#include "base/secrets.h"
#include "io/text/json.h"
#include "tools/report/page_files.h"

namespace tic {
namespace {

// About one for every two pixels of a chart.
constexpr size_t kMaxPoints = 300;

// The policy lets the page fetch nothing, whatever its data holds. Earlier reports are recognized
// by all that comes before the style.
constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Training report</title>
<link rel="icon" href="data:,">
<style>
{style}</style>
</head>
<body>
<noscript>This report draws its charts with JavaScript, which is switched off.</noscript>
<script type="application/json" id="runs">{runs}</script>
<script>
"use strict";
{script}</script>
</body>
</html>
)";

ReportJson describe(const CurvePoint& point) {
  return {std::llround(point.step), point.epoch, point.mean, point.low, point.high};
}

ReportJson describe(const History::Curves& curves) {
  ReportJson all = ReportJson::object();
  for (const auto& [key, curve] : curves) {
    for (const CurvePoint& point : thinned(curve, kMaxPoints)) all[key].push_back(describe(point));
  }
  return all;
}

ReportJson describe(const History& history) {
  ReportJson json = {{"curves", describe(history.curves)}, {"heads", ReportJson::array()}};
  for (const auto& [name, curves] : history.heads) {
    json["heads"].push_back({{"name", name}, {"curves", describe(curves)}});
  }
  return json;
}

ReportJson describe(const RunFiles& run) {
  ReportJson json = {{"folder", run.folder.string()},
                     {"flags", ReportJson::array()},
                     {"training", describe(run.training)},
                     {"validation", describe(run.validation)},
                     {"problems", run.problems}};
  if (const std::optional<CheckpointScore>& best = run.best) {
    json["validation"]["best"] = {best->step, best->epoch, best->value, best->value, best->value};
    json["validation"]["best_metric"] = best->score().name;
    json["validation"]["best_examples"] = best->examples;
  }
  for (const auto& [name, value, is_set] : run.flags) {
    json["flags"].push_back({{"name", name}, {"value", redact_urls(value)}, {"is_set", is_set}});
  }
  if (run.evaluation) {
    json["eval_dir"] = run.evaluation->folder.string();
    json["evaluation"] = ReportJson::parse(run.evaluation->text);
  }
  if (run.cross_validation) json["cross_validation"] = ReportJson::parse(*run.cross_validation);
  return json;
}

// Only "<" can end a script element or open a comment in it, and JSON has it only in strings.
std::string for_script_element(std::string_view json) {
  std::string text;
  for (const char letter : json) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

std::string report_page(const std::vector<RunFiles>& runs) {
  ReportJson all = ReportJson::array();
  for (const RunFiles& run : runs) all.push_back(describe(run));
  return fmt::format(kPage, fmt::arg("style", page_style()),
                     fmt::arg("runs", for_script_element(json_text(all))),
                     fmt::arg("script", page_script()));
}

bool is_report_page(std::string_view start) {
  return start.starts_with(kPage.substr(0, kPage.find("{style}")));
}

}  // namespace tic
