#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

// The files of an --eval_dir.
namespace tic {

constexpr std::string_view kEvalTables[] = {"per_class", "confused_pairs", "predictions",
                                            "confusion_matrix"};

// Our tables are told from other people's files by these.
constexpr std::string_view kPerClassHeader =
    "id,name,examples,predicted,correct,precision,recall,f1\n";
constexpr std::string_view kPairsHeader = "label_id,label,predicted_id,predicted,count\n";
constexpr std::string_view kPredictionsHeader =
    "index,location,label_id,label,predicted_id,predicted,correct,probability,label_probability\n";
// The rest of its header is the classes' names.
constexpr std::string_view kMatrixStart = "label,\"";
constexpr std::string_view kPerTagHeader =
    "id,name,examples,predicted,correct,precision,recall,f1,average_precision\n";
constexpr std::string_view kTagPredictionsHeader = "index,location,labels,predicted,correct\n";

constexpr std::string_view kPerBoxClassHeader = "id,name,boxes,ap_50,ap\n";
constexpr std::string_view kDetectionsHeader =
    "index,location,id,name,score,xmin,ymin,xmax,ymax,verdict\n";

// Empty if the ratio is undefined.
std::string ratio_cell(std::optional<double> ratio);

struct HeadTables {
  std::string head;
  std::map<std::string_view, std::string> tables;  // Some of kEvalTables.
};

// Fails if somebody else's file has the name of one of the first head's.
void check_eval_files(const fs::path& folder);

// `evaluation` is all that a report shows. Being one file, it is never half of one evaluation and
// half of another.
void write_eval_files(const fs::path& folder, const std::vector<HeadTables>& heads,
                      const std::string& evaluation);

}  // namespace tic
