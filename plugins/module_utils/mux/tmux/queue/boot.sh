# shellcheck shell=sh disable=SC2154
# The line in the user's crontab that resumes the queue.

# RECORDS SOCKET WANTED CHECK: adds or removes it, unless CHECK. Prints `changed` if that is needed, or `no-cron`.
nx_resume_at_boot() (
  command -v crontab >/dev/null || { [ -z "$3" ] || echo no-cron; exit 0; }
  nx_locate_jobs "$1" "$2"
  mark=" # nexus queue $2"
  script=$(printf '%s\n' "$nx_jobs/queue/advance" | sed "s/'/'\\\\''/g; s/%/'\\\\%'/g")
  line="@reboot set -- '$script'; [ ! -r \"\$1\" ] || /bin/sh \"\$1\" boot >/dev/null 2>&1$mark"
  if ! before=$(crontab -l 2>&1); then
    case $before in *'no crontab'* | *'No such file'*) before='' ;; *) echo "$before" && exit 1 ;; esac
  fi
  [ -z "$before" ] || before=$(crontab -l 2>/dev/null)
  after=$(
    [ -z "$before" ] || printf '%s\n' "$before" | while IFS= read -r old; do
      case $old in *"$mark") ;; *) printf '%s\n' "$old" ;; esac
    done
    [ -z "$3" ] || printf '%s\n' "$line"
  )
  case $3:$before in yes:*"$line"*) exit 0 ;; :*"$mark"* | yes:*) ;; *) exit 0 ;; esac
  [ -n "$4" ] || printf '%s\n' "$after" | crontab - || exit
  echo changed
)
