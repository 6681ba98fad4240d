#!/usr/bin/env bash
# Joins what each command says of itself and its flags into one man page.
# Usage: write_man_page.sh PROGRAM FILE
set -euo pipefail
program=$1

{
  echo ".TH TRAIN_IMAGE_CLASSIFIER 1 \"\" \"$("$program" --version)\""
  cat <<'END'
.nh
.ad l
.SH NAME
train_image_classifier, eval_image_classifier, download_and_convert_data \- train image classifiers
.SH SYNOPSIS
.B train_image_classifier
[\fICOMMAND\fR] \fB\-\-\fIflag\fB=\fIvalue\fR ...
END
  for command in $("$program" --help=commands); do
    echo ".SH ${command^^}"
    "$program" "$command" --help=man
  done
  cat <<'END'
.SH SEE ALSO
The manual, in share/doc/train\-image\-classifier under the prefix of the installation.
END
} >"$2.partial"
mv "$2.partial" "$2"
