---
# OpenAI's Codex CLI. Its input row has no frame in older versions and looks like a past prompt, so what follows it decides.
agents:
  codex:
    process: '(?:^|/)codex(?:-(?:x86_64|aarch64|\d)[\w.-]*)?(?:\.exe|\.m?js)?$'

    launch:
      command: [codex]
      always: [--no-daemon]  # in the shared one, a turn would outlive its session
      resume: [resume, "{id}"]
      resume_latest: [resume, --last]
      with_prompt: [--, "{prompt}"]

    input:
      start:
        - '(?<=─\n)[›»!](?: |\xa0|$)(?=.*(?:\n(?:  .*)?)*\n─)'
        - '^[›»▌](?: |\xa0|$)(?!(?:[2-9]|\d\d)\. |1\. .*\n(?: {4}.*\n)*[▌ ]+2\. )'
      frame: '^─'
      end: '^(?:$|\S)|context left|for shortcuts| · |⏎|(?i:\b(?:enter|esc|tab) to )'
      never_above:
        - &menu '^[│▌ ]*[›❯>] *\d+\. '
        - &keys '(?i)\benter (?:to )?(?:confirm|select|continue|submit (?:answer|all))|\besc (?:to )?(?:cancel|go back|back\b|close|dismiss|quit|skip)'
        - &entry '^[•◦■✔✗] '
        - '^\S.* to interrupt\)'
      placeholder:
        - '^(?:Ask Codex to do anything|Ask a follow-up question|Explain this codebase|Summarize recent commits)$'
        - '^(?:Implement \{feature\}|(?:Find and fix a bug in|Write tests for|Improve documentation in) @filename)$'
        - '^(?:Run /review on my current changes|Use /skills to list available skills)$'
        - '^(?:Check recently modified functions for compatibility|How many files have been modified\?)$'
        - '^Will this algorithm scale well\?$'
      queue_key: tab
      alters: '\A[!/]'

    resets: '(?i)try\s+again\s+(?:at\s+)?((?:in\s)?[^.]+)'
    resets_same_day: true

    rules:
      - name: startup
        state: starting
        where: dialog
        within: 4
        match: '^ *Waiting for startup\b'
      - name: menu
        state: blocked
        where: dialog
        match: *menu
        unless_followed_by: *entry
      - name: dialog-keys
        state: blocked
        where: dialog
        within: 12
        match: [*keys, '^[▌ ]*(?:Would you like to|Do you trust|Allow) .*\?', '(?i)enter to submit|[(\[]y/n[)\]]\W*$']
        unless_followed_by: *entry

      - name: title-spinner
        state: busy
        where: title
        match: '^[⠁-⣿] '
      - name: interrupt-hint
        state: busy
        where: footer
        match: '(?:^ *|· )esc to interrupt'
      - name: working
        state: busy
        within: 25
        match:
          - '^(?:[^\s›] )?[^\s›].*\((?:\d+[hm] )*\d+s [•·] (?:\S+ to interr[^)\n]*(?:\)(?: ·.*|  .*)?)?|[^)\n]*…)$'
          - '^[•◦] Working(?: \((?:\d+[hm] )*\d+s\)(?: ·.*)?|…)?$'
          - '^[•◦] Messages to be submitted (?:after|at end)'
        unless_followed_by: '^(?:[•■] (?!Queued|Messages to be)|─+ Worked for)'

      # The title comes a second before the dialog, during which the screen is still at work.
      - name: title-action-required
        state: blocked
        where: title
        match: '^\[ . \] Action Required\b'
        has_menu: true
      - name: login
        state: blocked
        within: 12
        match: '(?i)^■ .*(?:\n\w.*)?(?:(?:sign|log) in again|401 Unauthorized|token could not be refreshed)'
        unless_followed_by: &answer '^(?:• (?!Worked for)|■ |› [^/\s])'
      - name: limit
        state: over-limit
        within: 12
        match:
          - '^■ .*status:? 429'
          - "(?i)^(?:[■⚠🖐]\\s*)?(?:you['\u2019]ve (?:hit|reached) your .{0,30}limit|usage limit reached|quota exceeded|you.{0,20} out of credits)"
        unless_followed_by: *answer
      - name: error
        state: error
        within: 12
        match: '^■ (?!Conversation interrupted)'
        unless_followed_by: *answer

      - name: background-terminals
        state: working-background
        within: 3
        match: &background '^[•◦ ]*[1-9]\d* background terminals? running(?: ·|$)'
      - name: background-footer
        state: working-background
        where: footer
        match: *background
