#include "io/detection/label_map.h"

#include "base/error.h"
#include "base/text.h"
#include "io/detection/label_map.pb.h"
#include "io/detection/text_proto.h"
#include "io/text/labels.h"

namespace tic {

void LabelMap::add(int32_t id, const std::string& name) {
  names = with_unused_classes(std::move(names), id);
  is_listed.resize(names.size());
  names[id - 1] = name;
  is_listed[id - 1] = true;
  class_of_name.emplace(name, id - 1);
}

LabelMap read_label_map(const fs::path& file) {
  proto::LabelMap message;
  parse_text_proto(read_text_proto_file(file), file.string(), message);

  LabelMap map{.source = file.string()};
  for (int number = 1; const proto::LabelMap::Item& item : message.item()) {
    const std::string place = fmt::format("{}, item {}", file.string(), number++);
    const int32_t id = item.id();
    if (id == 0 && (item.name() == "background" || item.display_name() == "background")) continue;
    if (id < 1 || id > kMaxClasses) {
      fail("{}: the id is {}, and must be from 1 to {}. 0 is the background's", place,
           item.has_id() ? std::to_string(id) : "missing", with_commas(kMaxClasses));
    }
    const std::string& shown = item.display_name().empty() ? item.name() : item.display_name();
    if (shown.empty()) fail("{} has no name. Give it one", place);
    // Several items with one id are synonyms, and the first names the class.
    if (id > std::ssize(map.names) || !map.is_listed[id - 1]) map.add(id, shown);
    map.class_of_name.emplace(shown, id - 1);
    const auto known = map.class_of_name.emplace(item.name().empty() ? shown : item.name(), id - 1);
    if (known.first->second != id - 1) {
      fail("{}: \"{}\" has the ids {} and {}. Remove or rename one", place, known.first->first,
           known.first->second + 1, id);
    }
  }
  if (map.names.empty()) {
    fail("{} names no class. Write item {{ id: 1 name: 'cat' }} for each", file.string());
  }
  return map;
}

std::vector<std::string> with_unused_classes(std::vector<std::string> names, int classes) {
  while (std::ssize(names) < classes)
    names.push_back(std::to_string(id_of_class(std::ssize(names))));
  return names;
}

}  // namespace tic
