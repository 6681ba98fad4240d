#pragma once

#include <string_view>

namespace tic {

// What a launcher has told this process, in its environment.
struct Launch {
  int workers = 1;
  int rank = 0;
  std::string_view launcher;  // "mpirun". Empty if there is none.
};

// Works in a build without MPI. A command that is typed in the shell of `srun --pty`, or that a
// batch script runs itself, has no launcher.
Launch find_launch();

}  // namespace tic
