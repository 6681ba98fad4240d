#include "tools/text_table.h"

#include <algorithm>

namespace tic {
namespace {

// Counts characters, since a class's name need not be ASCII.
size_t width_of(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string text_table(const std::vector<TableRow>& rows, size_t first_number) {
  std::vector<size_t> widths(rows.front().size());
  for (const TableRow& row : rows) {
    for (size_t k = 0; k < widths.size(); ++k) widths[k] = std::max(widths[k], width_of(row[k]));
  }

  std::string text;
  for (const TableRow& row : rows) {
    for (size_t k = 0; k < widths.size(); ++k) {
      const std::string padding(widths[k] - width_of(row[k]), ' ');
      text += k < first_number ? row[k] + padding : padding + row[k];
      text += "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace tic
