#include "tests/support/running_program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

namespace tic {
namespace {

int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

}  // namespace

RunningProgram::RunningProgram(Words words, const fs::path& working_folder) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, working_folder.c_str());
  posix_spawn_file_actions_addopen(&actions, 1, streams_.write("1", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, streams_.write("2", "").c_str(), O_WRONLY, 0);
  const int error = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  ensure(error == 0, "the program can be started");
}

RunningProgram::~RunningProgram() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void RunningProgram::send(int signal) const {
  ensure(id_ != 0 && kill(id_, signal) == 0, "the program is there to be signalled");
}

std::string RunningProgram::log() const { return read_file(streams_ / "2"); }

void RunningProgram::wait_for_log(std::string_view text, int times) const {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    const bool is_complete = has_ended();
    if (occurrences(log(), text) >= times) return;
    if (is_complete) fail("the program ended without logging \"{}\":\n{}", text, log());
  }
}

Outcome RunningProgram::wait() {
  int status = 0;
  ensure(id_ != 0 && waitpid(std::exchange(id_, 0), &status, 0) > 0, "the program is running");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(streams_ / "1"), log()};
}

bool RunningProgram::has_ended() const {
  siginfo_t info{};
  return waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace tic
