#include "base/process/standard_streams.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file_failure.h"

namespace tic {

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) >= 0) continue;
    // open() takes the lowest free descriptor, which is this one.
    const int wrong_direction = stream == STDIN_FILENO ? O_WRONLY : O_RDONLY;
    if (::open("/dev/null", wrong_direction) < 0) fail_to("open", "/dev/null");
  }
}

// Closing a duplicate reports write errors, and keeps stdout open for exit handlers.
void check_standard_output() {
  if (::close(::dup(STDOUT_FILENO)) != 0) fail_to("write", "the result to standard output");
}

}  // namespace tic
