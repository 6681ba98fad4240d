#include "app/commands.h"
#include "base/named.h"
#include "models/zoo/catalogue.h"
#include "run/flags/help.h"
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

Flags doctor_flags(DoctorOptions& options) {
  return {{"Checks",
           {{"quick", boolean(options.quick),
             "Leaves out the large cases: those for cuDNN's engines and for the largest grids."},
            {"model_name", choice(options.model_name, names_of(all_models())),
             "Checks this model's training step on each GPU against the CPU's, in place of the "
             "ops and the links."},
            {"batch_size", number(options.batch_size, kBatchSizes), "For --model_name."},
            {"train_image_size", image_size(options.image_size),
             "For --model_name. Unset: the model's own."},
            excluded_engines_flag(options.excluded_engines),
            {"cuda_streams", boolean(options.cuda_streams),
             "False runs a GPU's kernels one after another. A problem that then goes away lies in "
             "the streams, and not in a kernel."},
            {"burn_in_secs", number(options.burn_in_secs, kZeroOrMore),
             "Also loads all GPUs at once for so long, and checks their results."},
            {"clone_on_cpu", boolean(options.clone_on_cpu),
             "True checks only the CPU. False makes it a problem that there is no GPU. Unset: that "
             "is one only where a GPU or a driver is found."},
            stall_timeout_flag(options.stall_timeout_secs),
            {"json", boolean(options.json), "Prints one JSON object instead of the report."}}}};
}

void run_doctor(const Arguments& arguments) {
  DoctorOptions options;
  const Flags flags = doctor_flags(options);
  if (answered_with_help(arguments, kDoctorIntroduction, flags)) return;
  parse_arguments(arguments, flags).apply(flags);
  doctor(options);
}

}  // namespace tic
