#include "run/flags/parser_flags.h"

#include "base/named.h"
#include "base/text.h"
#include "run/flags/recipes.h"

namespace tic {

FlagGroup flag_file_flags() {
  Binding recipe = ignored("NAME");
  recipe.choices = names_of(all_recipes());
  return {"Flag files",
          {{"flagfile", ignored("PATH"),
            "Reads flags from a file, one on each line. Flags that come later win."},
           {"recipe", recipe,
            "Takes the flags that are not given from one of the built-in flag files: " +
                join(recipe.choices, ", ") + "."}}};
}

FlagGroup logging_flags() {
  return {"Abseil's logging flags",
          {{"logtostderr", ignored(""), "No effect: the whole log always goes to standard error."},
           {"alsologtostderr", ignored(""), "No effect."},
           {"stderrthreshold", ignored("LEVEL"), "No effect."},
           {"verbosity", ignored("LEVEL"), "No effect. Also spelled -v."},
           {"logger_levels", ignored("A:LEVEL"), "No effect."},
           {"showprefixforinfo", ignored(""), "No effect."},
           {"log_dir", ignored("PATH"), "No effect. TensorBoard's events go to --train_dir."}}};
}

Flags with_common_flags(Flags flags) {
  flags.insert(flags.begin(), flag_file_flags());
  flags.push_back(logging_flags());
  return flags;
}

}  // namespace tic
