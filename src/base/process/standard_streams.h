#pragma once

namespace tic {

// Call it before any file is opened. A file would get the descriptor of a standard stream that is
// closed, and with it the log or the results. Using such a stream still fails afterwards.
void reserve_standard_streams();

// Call it after the last result. A network file system may report a failed write only on close.
void check_standard_output();

}  // namespace tic
