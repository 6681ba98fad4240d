#include "app/command_flags.h"
#include "app/commands.h"
#include "run/flags/parser.h"
#include "tools/doctor/doctor.h"

namespace tic {
namespace {

constexpr std::string_view kDoctorIntroduction =
    R"(Lists the CPU, the driver, the GPUs and the libraries, checks every op on each device and the
links between GPUs, and gives a cure for each problem. Paste its output into a bug report.

Usage: train_image_classifier doctor --flag=value ...

Examples:
  # Also ten minutes of full load, which exposes a weak power supply
  train_image_classifier doctor --burn_in_secs=600

  # The convolutions and the gradients of the very step that a run will take
  train_image_classifier doctor --model_name=resnet50 --batch_size=64
)";

}  // namespace

void run_doctor(const Arguments& arguments) {
  DoctorOptions options;
  const Flags flags = doctor_flags(options);
  if (answered_with_help(arguments, kDoctorIntroduction, flags)) return;
  parse_arguments(arguments, flags).apply(flags);
  doctor(options);
}

}  // namespace tic
