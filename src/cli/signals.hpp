#pragma once

namespace mlpsweep::cli {

// After this call, SIGUSR1, SIGTERM and Ctrl-C only set a flag, but a second Ctrl-C ends the
// process. SIGPIPE is ignored, so that a log that nobody reads any more does not end it.
void catch_stop_signals();

bool stop_was_signalled();

}  // namespace mlpsweep::cli
