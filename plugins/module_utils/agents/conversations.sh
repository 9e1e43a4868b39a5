# shellcheck shell=sh
# Where each coding agent keeps its conversation. None of this changes anything.

# AGENT ID PID…: prints `ID FILE` for the conversation of the first of those processes that has begun one, or fails.
# The ID is the one to assume, if the process does not tell.
nx_find_conversation() (
  agent=$1 id=$2
  shift 2
  exec 2>/dev/null
  for pid; do
    case $agent in
      claude) nx_find_in_claude "$pid" '' ;;
      codex) nx_find_in_codex "$pid" ;;
      opencode) nx_find_in_opencode "$pid" ;;
      *) false ;;
    esac && exit
  done
  case $agent:$id in
    claude:?*) nx_find_in_claude "${pid-}" "$id" ;;
    gemini:?*) nx_find_in_gemini "${pid-}" "$id" ;;
    *) false ;;
  esac
)

# PID [ID]: as nx_find_conversation. Claude Code describes each of its processes in a file.
nx_find_in_claude() (
  home=$(nx_print_variable_of "$1" CLAUDE_CONFIG_DIR)
  home=${home:-$HOME/.claude}
  id=${2:-$(sed -n 's/.*"sessionId":"\([A-Za-z0-9-]*\)".*/\1/p' "$home/sessions/$1.json")}
  set -- "$home"/projects/*/"$id".jsonl
  [ -f "$1" ] && printf '%s\n' "$id $1"
)

# PID: as nx_find_conversation. Codex holds the file open, and those of its subagents too.
# shellcheck disable=SC3013
nx_find_in_codex() (
  nx_print_open_files "$1" '*/rollout-*.jsonl' | {
    newest=
    while read -r _ file; do
      head -c 2000 "$file" | grep -q '"source":{' || [ "$newest" -nt "$file" ] || newest=$file
    done
    [ -n "$newest" ] && id=${newest%.jsonl} && printf '%s\n' "${id##*T??-??-??-} $newest"
  }
)

# PID ID: as nx_find_conversation. Gemini CLI makes the file at its start, with one message of its own.
nx_find_in_gemini() (
  home=$(nx_print_variable_of "$1" GEMINI_CLI_HOME) found=
  for file in "${home:-$HOME}"/.gemini/tmp/*/chats/session-*-"${2%%-*}".jsonl; do
    [ "$(head -n 20 "$file" | grep -c '^{"id":')" -lt 2 ] || found=$file
  done
  [ -n "$found" ] && printf '%s\n' "$2 $found"
)

# PID: as nx_find_conversation, with the log for the file. All opencodes share that. The line that ends at a process's
# offset is its own, and names its run.
nx_find_in_opencode() (
  nx_print_open_files "$1" '*/opencode/log/*.log' | while read -r offset file; do
    start=$((offset > 1000000 ? offset - 1000000 : 0))
    tail -c "+$((start + 1))" "$file" | head -c "$((offset - start))" | LC_ALL=C awk -v file="$file" '
      $3 ~ /^run=/ { run = $3 }
      / small=false .*mode=primary/ && match($0, /ses_[A-Za-z0-9]+/) { latest[$3] = substr($0, RSTART, RLENGTH) }
      END { if (run in latest) print latest[run], file }'
  done | grep -m 1 .
)

# PID NAME: prints that variable as the process has it; without /proc, as this shell has.
nx_print_variable_of() (
  [ -r "/proc/$1/environ" ] || { eval "printf '%s\n' \"\${$2-}\""; exit; }
  tr '\000' '\n' <"/proc/$1/environ" | LC_ALL=C sed -n "s/^$2=//p"
)

# PID GLOB: prints `OFFSET PATH` for each such file that the process has open.
# shellcheck disable=SC2012,SC2254
nx_print_open_files() (
  if [ -d "/proc/$1/fd" ]; then
    QUOTING_STYLE=literal ls -ln "/proc/$1/fd" | while read -r row; do
      case ${row#* -> } in $2) number=${row%% -> *} ;; *) continue ;; esac
      read -r _ offset <"/proc/$1/fdinfo/${number##* }" && printf '%s\n' "$offset ${row#* -> }"
    done
  else
    lsof -o -o 0 -a -p "$1" -Fon | while read -r row; do
      case $row in o0t*) offset=${row#o0t} ;; n$2) printf '%s\n' "${offset:-0} ${row#n}" ;; esac
    done
  fi
)

# AGENT RECORD WANTED UNWANTED BYTES LOGIN ID PID…: prints `ID FILE`, and then the last bytes of the conversation's lines
# that match the first pattern and not the second. Prints nothing if none has begun. The record knows that of an agent
# which has ended, or has been resumed.
nx_print_conversation() (
  agent=$1 record=$2 wanted=$3 unwanted=$4 bytes=$5 login=$6
  shift 6
  found=$(nx_find_conversation "$agent" "$@") || { read -r found <"$record/conversation"; } 2>/dev/null || exit 0
  printf '%s\n' "$found"
  [ "$agent" != opencode ] || { nx_export_from_opencode "$login" "${found%% *}" "${found#* }"; exit; }
  [ -r "${found#* }" ] || exit 1
  LC_ALL=C grep -aE -e "$wanted" "${found#* }" | LC_ALL=C grep -avE -e "$unwanted" | tail -c "$bytes"
)

# LOGIN ID LOG: prints the conversation, which lies in a database. Into a pipe opencode may write only a part.
nx_export_from_opencode() (
  file=$(mktemp) || exit
  trap 'rm -f "$file"' EXIT
  nx_run_in "$1" "$HOME" env "XDG_DATA_HOME=${3%/opencode/log/*}" opencode export "$2" >"$file" 2>/dev/null </dev/null &&
    cat "$file"
)

# Prints `own-status JSON` for each Claude Code of this account.
nx_print_own_statuses() {
  for nx_status_file in "$HOME"/.claude/sessions/*.json; do
    nx_own_status=
    { read -r nx_own_status <"$nx_status_file"; } 2>/dev/null
    [ -z "$nx_own_status" ] || printf '\nown-status %s\n' "$nx_own_status"
  done
}
