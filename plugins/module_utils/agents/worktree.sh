# shellcheck shell=sh
# Git worktrees for coding agents. Nothing here removes one.

# DIRECTORY BRANCH: prints the directory's place in its repository, the repository's worktrees, and `exists` if the
# branch does. Returns 4 for a name that no branch can have.
nx_print_worktrees() (
  cd "$1" && git rev-parse --show-prefix || exit 1
  git check-ref-format "refs/heads/$2" || exit 4
  git -c core.quotePath=false worktree list --porcelain || exit 1
  ! git show-ref --quiet --verify "refs/heads/$2" || echo exists
)

# DIRECTORY ARGUMENT…: as `git worktree add` there.
nx_add_worktree() (
  cd "$1" && shift && git worktree add --quiet "$@"
)
