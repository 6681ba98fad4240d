#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "tests/support/program.h"

namespace tic {

// A program that runs beside the test. It is killed if the test does not wait for it.
class RunningProgram {
 public:
  // The first word is the program's path.
  RunningProgram(Words words, const fs::path& working_folder);
  ~RunningProgram();
  RunningProgram(const RunningProgram&) = delete;
  RunningProgram& operator=(const RunningProgram&) = delete;

  pid_t id() const { return id_; }
  void send(int signal) const;
  std::string log() const;

  // Fails if the program ends without having logged the text so many times.
  void wait_for_log(std::string_view text, int times = 1) const;
  Outcome wait();

 private:
  bool has_ended() const;

  TempFolder streams_;
  pid_t id_ = 0;
};

}  // namespace tic
