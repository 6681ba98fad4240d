#include "app/restart.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/files.h"

namespace tic {

void restart(std::string_view command, const Arguments& arguments) {
  std::vector<std::string> words = {fs::read_symlink("/proc/self/exe"), std::string(command)};
  for (const Argument& argument : arguments) words.push_back(argument.text);
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execv(words[0].c_str(), pointers.data());
  fail("cannot start {} again: {}. Run it with the setting above", words[0], std::strerror(errno));
}

}  // namespace tic
