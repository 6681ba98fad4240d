#pragma once

#include "run/flags/flag_file.h"

// Each turns its arguments into options and runs its command, or prints its help.
namespace tic {

void run_train(const Arguments& arguments);
void run_eval(const Arguments& arguments);
void run_predict(const Arguments& arguments);
void run_report(const Arguments& arguments);
void run_export(const Arguments& arguments);
void run_convert(const Arguments& arguments);
void run_benchmark(const Arguments& arguments);
void run_inspect(const Arguments& arguments);
void run_doctor(const Arguments& arguments);

}  // namespace tic
