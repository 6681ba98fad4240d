#include "tests/distributed/mpirun.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>

namespace tic {
namespace {

fs::path id_file(const fs::path& folder, int rank) { return folder / fmt::format("id.{}", rank); }

Words setting(const std::string& name, const std::string& value) { return {"--mca", name, value}; }

Words command_for(const TempFolder& folder, const std::vector<Worker>& workers,
                  const Words& options) {
  // Jobs that start together would race to make one folder under /tmp. As an option, Open MPI 5
  // would take the second setting too, and its launcher refuses loopback.
  const Words environment = {"/usr/bin/env", "TMPDIR=" + folder.path().string(),
                             "OMPI_MCA_oob_tcp_if_include=lo"};
  Words command = environment + Words{TIC_MPIRUN, "--allow-run-as-root", "--oversubscribe"} +
                  setting("pml", "ob1") + setting("btl", "tcp,self") +
                  setting("btl_tcp_if_include", "lo") + options;
  // Open MPI leaks, in libraries that it has unloaded before any suppression could name them.
  const char* asan_options = std::getenv("ASAN_OPTIONS");
  const std::string asan = fmt::format("ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0:{}",
                                       asan_options != nullptr ? asan_options : "");

  for (int rank = 0; const Worker& worker : workers) {
    make_folders(folder / worker.folder);
    if (rank > 0) command.emplace_back(":");
    command = command + Words{"-np", "1", "-wdir", folder / worker.folder} +
              Words{"/bin/sh", "-c", R"(echo $$ > "$0" && exec env "$@")",
                    id_file(folder.path(), rank++), asan} +
              worker.environment + Words{worker.program} + worker.words;
  }
  return command;
}

}  // namespace

Job::Job(const TempFolder& folder, const std::vector<Worker>& workers, const Words& options)
    : RunningProgram(command_for(folder, workers, options), folder.path()),
      folder_(folder.path()) {}

void Job::send_to(int rank, int signal) const {
  ensure(kill(std::stoi(read_file(id_file(folder_, rank))), signal) == 0, "the worker is running");
}

std::string worker_here(int rank) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("worker {} ({})", rank, host.data());
}

}  // namespace tic
