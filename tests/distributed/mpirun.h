#pragma once

#include <sys/types.h>

#include <vector>

#include "tests/support/running_program.h"

namespace tic {

struct Worker {
  Words words;
  // It works in this folder under the test's, as if on a disk of its own.
  std::string folder = ".";
  Words environment{};  // NAME=value
  std::string program = program_path();
};

// Workers under a real mpirun, which talk over TCP on the loopback interface and nothing else.
class Job : public RunningProgram {
 public:
  Job(const TempFolder& folder, const std::vector<Worker>& workers, const Words& options = {});
  Job(const TempFolder& folder, int workers, const Words& words)
      : Job(folder, std::vector<Worker>(workers, {words})) {}

  void send_to(int rank, int signal) const;  // Once that worker is running.

 private:
  fs::path folder_;
};

// "worker 1 (this machine's name)"
std::string worker_here(int rank);

}  // namespace tic
