#pragma once

namespace mlpsweep::cli {

// From now on USR1, TERM and Ctrl-C only set a flag. A second Ctrl-C ends the process. A log
// that nobody reads any more does not.
void catch_stop_signals();

bool stop_was_signalled();

}  // namespace mlpsweep::cli
