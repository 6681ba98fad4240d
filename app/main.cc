#include <cstdio>
#include <cstdlib>
#include <exception>

#include "app/command_line.h"
#include "base/as_error.h"
#include "base/log.h"
#include "base/process/signals.h"
#include "base/process/standard_streams.h"

namespace {

// Skips the libraries' exit handlers, which can wait for ever on a GPU that has failed.
[[noreturn]] void exit_with(const tic::Error& error) {
  tic::write_log(tic::LogLevel::kError, error.what());
  std::fflush(nullptr);
  std::_Exit(static_cast<int>(error.status()));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    tic::reserve_standard_streams();
    tic::run_command_line({argv, argv + argc});
    tic::check_standard_output();
    return static_cast<int>(tic::ExitStatus::kDone);
  } catch (const tic::StoppedBySignal& stopped) {
    return 128 + stopped.signal;
  } catch (const std::exception& exception) {
    exit_with(tic::as_error(exception));
  }
}
