# shellcheck shell=bash
# Completes commands and flags, which it asks the program for. All else falls to bash's file names.

_train_image_classifier() {
  local program=${1/#\~/$HOME} word=$2 before=$3 choices="" command=() flag=""
  local commands
  commands=$("$program" --help=commands 2>/dev/null) || return
  if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
    command=("${COMP_WORDS[1]}")
  fi

  # Bash makes a word of the = in --flag=value.
  [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && flag=${COMP_WORDS[COMP_CWORD - 1]} word=""
  [[ $before == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}

  if [[ -n $flag ]]; then
    choices=$("$program" "${command[@]}" --help=flags | awk -v flag="$flag=" '$1 == flag { $1 = ""; print }')
  elif [[ $word == -* ]]; then
    choices=$("$program" "${command[@]}" --help=flags | cut -d ' ' -f 1)
    # It takes every flag of training too.
    [[ ${command[*]} == benchmark ]] && choices+=" $("$program" --help=flags | cut -d ' ' -f 1)"
  elif ((COMP_CWORD == 1)) && [[ $program == *train_image_classifier ]]; then
    choices=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  if [[ ${COMPREPLY[0]:-} == *= ]]; then compopt -o nospace 2>/dev/null || true; fi
}

complete -o default -F _train_image_classifier \
  train_image_classifier eval_image_classifier download_and_convert_data
