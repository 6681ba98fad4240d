#include "tasks/classification/class_names.h"

#include "base/log.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "io/text/labels.h"

namespace tic {
namespace {

std::vector<std::string> names_in(const std::string& labels_file, int classes) {
  std::vector<std::string> names = read_labels(labels_file);
  // ImageNet's lists and checkpoints each come with and without Slim's background class.
  if (names.size() == 1000 && classes == 1001) {
    log_info("{} has 1,000 names for 1,001 classes, so class 0 is taken as the background",
             labels_file);
    names.insert(names.begin(), "background");
  } else if (names.size() == 1001 && classes == 1000) {
    log_info("{} has 1,001 names for 1,000 classes, so its first, \"{}\", is dropped", labels_file,
             names[0]);
    names.erase(names.begin());
  }
  if (names.size() != classes) {
    fail("--labels_file={} has {}, but the checkpoint has {}. Give one name for each, in order",
         labels_file, count_of(names.size(), "name"), count_of(classes, "class"));
  }
  return names;
}

}  // namespace

std::vector<std::string> class_names(const std::string& labels_file, const Pretrained& pretrained,
                                     const Classifier& classifier, size_t head) {
  const int classes = classifier.classes_of(head);
  if (head == 0 && !labels_file.empty()) return names_in(labels_file, classes);
  if (!pretrained.names_of_head(head).empty()) return pretrained.names_of_head(head);
  log_info("The classes{} go by their numbers, as the checkpoint has no names{}",
           for_head(classifier, head), head == 0 ? ". --labels_file gives some" : "");
  return numbered_names(classes);
}

}  // namespace tic
