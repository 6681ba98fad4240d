tic_library(base
  SOURCES activity.cc cgroups.cc durability.cc error.cc file_failure.cc file_version.cc files.cc
          folders.cc log.cc machine.cc output_files.cc printable.cc processor_time.cc progress.cc
          random.cc secrets.cc signals.cc standard_streams.cc text.cc thread_team.cc unicode.cc
          watchdog.cc
  USES tic::formulas fmt::fmt Threads::Threads
  HIDES spdlog::spdlog external::utf8proc)
