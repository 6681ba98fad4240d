#pragma once

#include <string_view>

namespace tic {

// What a launcher has told this process, in its environment.
struct Launch {
  int workers = 1;
  int rank = 0;
  std::string_view launcher;  // "mpirun". Empty if there is none.
};

// Reads only the environment, so it works in a build without MPI.
Launch find_launch();

}  // namespace tic
