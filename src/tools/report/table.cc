#include "tools/report/table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/paths.h"
#include "base/secrets.h"
#include "base/statistics.h"
#include "base/text.h"
#include "io/text/csv.h"
#include "io/text/json.h"

namespace tic {
namespace {

using FlagValues = std::map<std::string, std::string>;

// The keys of a row that a group averages.
constexpr const char* kScores[] = {"loss", "last_score", "best_score", "eval_score"};

bool is_of_one_run(const std::string& flag) { return flag == "seed" || flag == "train_dir"; }

// A run records its paths as absolute ones.
std::string in_one_spelling(const std::string& value) {
  if (!value.starts_with('/')) return value;
  return in_normal_form(value);
}

// What a run chose for itself, such as its threads, does not set it apart.
FlagValues flags_of(const RunFiles& run, bool with_chosen) {
  FlagValues values;
  for (const auto& [name, value, is_set] : run.flags) {
    if (!is_of_one_run(name) && (is_set || with_chosen)) values[name] = in_one_spelling(value);
  }
  return values;
}

// For each run, from 1. A run with no flags is like no other.
std::vector<int> group_numbers(const std::vector<RunFiles>& runs) {
  std::map<FlagValues, int> known;
  std::vector<int> numbers;
  for (int count = 0; const RunFiles& run : runs) {
    const auto [group, is_new] = known.emplace(flags_of(run, /*with_chosen=*/false), count + 1);
    numbers.push_back(is_new || run.flags.empty() ? ++count : group->second);
  }
  return numbers;
}

std::set<std::string> differing_flags(const std::vector<RunFiles>& runs) {
  std::map<std::string, std::set<std::string>> values;
  for (const RunFiles& run : runs) {
    for (const auto& [name, value] : flags_of(run, /*with_chosen=*/true))
      values[name].insert(value);
  }
  std::set<std::string> names;
  for (const auto& [name, seen] : values) {
    if (seen.size() > 1) names.insert(name);
  }
  return names;
}

std::string flag_value(const RunFiles& run, const std::string& name) {
  const auto flag = std::ranges::find(run.flags, name, &RecordedFlag::name);
  return flag != run.flags.end() ? redact_urls(flag->value) : "";
}

// Of several heads it is the mean, as for the best checkpoint.
std::optional<double> last_score_in(const History& validation) {
  std::vector<double> scores;
  const auto add = [&](const History::Curves& head) {
    for (const std::string_view name : kScoreNames) {
      if (const auto curve = head.find(name); curve != head.end()) {
        return scores.push_back(curve->second.back().mean);
      }
    }
  };
  for (const auto& [name, head] : validation.heads) add(head);
  if (scores.empty()) add(validation.curves);
  return mean_of(scores);
}

// The file may have been edited, so any part may be missing.
ReportJson part_of(const ReportJson& json, std::string_view key) {
  return json.contains(key) ? json[std::string(key)] : ReportJson();
}

std::optional<double> score_in(const ReportJson& evaluation) {
  std::vector<double> scores;
  for (const ReportJson& head : part_of(evaluation, "heads")) {
    const auto* name = std::ranges::find_if(
        kScoreNames, [&](std::string_view key) { return part_of(head, key).is_number(); });
    if (name == std::end(kScoreNames)) return std::nullopt;
    scores.push_back(part_of(head, *name));
  }
  return mean_of(scores);
}

ReportJson row_of(const RunFiles& run, int group, const std::set<std::string>& flags) {
  const auto losses = run.training.curves.find("loss");
  const CurvePoint* last = losses != run.training.curves.end() ? &losses->second.back() : nullptr;
  const ReportJson evaluation = ReportJson::parse(run.evaluation ? run.evaluation->text : "null");
  const std::optional<uint64_t> seed = parse_number<uint64_t>(flag_value(run, "seed"));
  const ReportJson none;
  ReportJson row = {{"folder", run.folder.string()},
                    {"group", group},
                    {"seed", seed ? ReportJson(*seed) : none},
                    {"step", last != nullptr ? ReportJson(std::llround(last->step)) : none},
                    {"epoch", last != nullptr ? ReportJson(last->epoch) : none},
                    {"loss", last != nullptr ? ReportJson(last->mean) : none},
                    {"metric", run.best ? ReportJson(run.best->score().name) : none},
                    {"last_score", or_null(last_score_in(run.validation))},
                    {"best_score", run.best ? ReportJson(run.best->value) : none},
                    {"best_step", run.best ? ReportJson(run.best->step) : none},
                    {"eval_score", or_null(score_in(evaluation))},
                    {"eval_split", part_of(evaluation, "split")},
                    {"eval_step", part_of(evaluation, "global_step")},
                    {"flags", ReportJson::object()}};
  for (const std::string& name : flags) row["flags"][name] = flag_value(run, name);
  return row;
}

// Nothing, unless all the runs have it, and their evaluations are of one split.
std::vector<double> scores_of(const std::vector<ReportJson>& rows, const std::string& key) {
  std::vector<double> scores;
  for (const ReportJson& row : rows) {
    const bool is_alike = key != "eval_score" || row["eval_split"] == rows.front()["eval_split"];
    if (!row[key].is_number() || !is_alike) return {};
    scores.push_back(row[key]);
  }
  return scores;
}

ReportJson summary_of(const std::vector<ReportJson>& rows) {
  ReportJson group = {{"group", rows.front()["group"]}, {"runs", rows.size()}};
  for (const std::string key : kScores) {
    const std::vector<double> scores = scores_of(rows, key);
    group[key + "_mean"] = or_null(mean_of(scores));
    group[key + "_std"] = or_null(sample_deviation_of(scores));
  }
  return group;
}

ReportJson table_of(const std::vector<RunFiles>& runs) {
  const std::vector<int> groups = group_numbers(runs);
  const std::set<std::string> flags = differing_flags(runs);
  ReportJson table;
  std::map<int, std::vector<ReportJson>> by_group;
  for (size_t k = 0; k < runs.size(); ++k) {
    table["runs"].push_back(by_group[groups[k]].emplace_back(row_of(runs[k], groups[k], flags)));
  }
  for (const auto& [group, rows] : by_group) table["groups"].push_back(summary_of(rows));
  return table;
}

// A flag's number stays one, also if it is negative.
std::string cell_of(const std::string& column, const ReportJson& value) {
  if (value.is_number()) return json_text(value);
  if (!value.is_string()) return "";
  const std::string text = value;
  const bool is_number = column.starts_with("flag_") && parse_number<double>(text);
  return text.empty() || is_number ? text : csv_text(text);
}

}  // namespace

std::string report_json(const std::vector<RunFiles>& runs) {
  return json_text(table_of(runs)) + "\n";
}

std::string report_csv(const std::vector<RunFiles>& runs) {
  const ReportJson table = table_of(runs);
  std::string text;
  for (const ReportJson& run : table["runs"]) {
    ReportJson row = run;
    row.erase("flags");
    row.update(table["groups"][run["group"].get<int>() - 1]);
    // A flag may have the name of a column, as --loss has.
    for (const auto& flag : run["flags"].items()) row["flag_" + flag.key()] = flag.value();

    std::vector<std::string> names;
    std::vector<std::string> cells;
    for (const auto& column : row.items()) {
      names.push_back(column.key());
      cells.push_back(cell_of(column.key(), column.value()));
    }
    if (text.empty()) text = join(names, ",") + "\n";
    text += join(cells, ",") + "\n";
  }
  return text;
}

}  // namespace tic
