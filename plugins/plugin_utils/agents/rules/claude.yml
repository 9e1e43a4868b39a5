---
# Claude Code. What it draws itself starts in the first column; what it quotes is indented.
agents:
  claude:
    process:
      - '(?:^|/)claude(?:-code)?(?:-\d[\w.-]*)?(?:\.exe|\.m?js)?$'
      - '(?:^|/claude/versions/)\d+\.\d+\.\d+[\w.-]*$'
      - '/claude-code/cli(?:-wrapper)?\.[cm]?js$'

    launch:
      command: [claude]
      with_hooks: [--settings, "{settings}"]
      resume: [--resume, "{id}"]
      resume_latest: [--continue]
      with_prompt: [--, "{prompt}"]

    hooks:
      # Unmatched, SessionStart also fires for a compaction in mid-turn, and Notification after a minute's rest.
      SessionStart: {state: idle, matcher: startup|resume|clear}
      Notification: {state: blocked, matcher: permission_prompt|elicitation_dialog}
      UserPromptSubmit: {state: busy}
      PostToolUse: {state: busy}
      PermissionRequest: {state: blocked}
      Stop: {state: idle}
      StopFailure: {state: error}

    input:
      start:
        - '^(?: ?─.*\n)? ?[❯>]\xa0'
        # Without the no-break space, the frame tells the box from a past prompt, and a second option from a menu.
        - '^ ?─.*\n ?[❯>!](?: |$)(?!\d+\. .*\n(?: {4}.*\n)* +\d+\. )(?=.*(?:\n(?:  .*)?)*?(?:\n ?─|\Z))'
        - '^─.*\n!\xa0'
        - '^ ?─+ ↑ \d+ more ─.*\n(?:  |$)'
        - '^╭─.*\n│ [>❯!#](?:\s|$)(?!\d+\. .*\n│ +\d+\. )'
        - '^❯$(?=\n─|(?:\n(?:  .*)?){0,4}\Z)'
      end: '^ ?[─╰]'
      never_above:
        - &menu '^[│ ]*(?:[❯›] *|(?<= )> )\d+[.)] '
        - &keys '(?i)(?:^[│ ]*|· )(?:press )?(?:enter to (?:confirm|select|continue|submit)|esc to (?:cancel|reject))\b'
        - &asks '^[│ ]*(?:Do you (?:want to|trust)|Would you like to) .*\?'
        - &message '^[●⏺] (?!main\b|How is Claude doing)'
      placeholder: '^(?:Try ".*["…]$|Press up to edit queued|Message @\S+…$|describe a task for a new)'
      # With a draft in the box, a dialog takes no key.
      queue_key: enter
      # It would wrap a longer paste in tags.
      in_pieces: true
      alters: ['\A[!/]', '\A(?:exit|quit|:w?q!?)\Z', '\t']

    resets: '(?i)\b(?:resets?|continuing automatically|regain\s+access\s+on)(?: at)?\s+([^·∙•│\n]+?)\.?(?= *(?:[·∙•│]|$))'

    rules:
      # This view's box starts another conversation.
      - name: agents-view-working
        state: busy
        within: 12
        match: '^  Working\n[❯ ] [·✢✳✶✻✽*] '
        unless_followed_by: *message
        no_prompt: true
      - name: agents-view
        state: idle
        where: input
        match: '^describe a task for a new session'
        no_prompt: true

      - name: menu
        state: blocked
        where: dialog
        match: *menu
        unless_followed_by: *message
      - name: question
        state: blocked
        where: dialog
        within: 20
        match: [*asks, '^[│ ]*(?:\d+\. )?Chat about this$']
        unless_followed_by:
          - *message
          - &spinner '^ ?[·✢✳✶✻✽✺✦∗*⠀-⣿] +\S.*?(?:…|\.\.\.)(?: *\(.*| +[·\d].*|  .*)?$'
      - name: limit-in-place-of-input
        state: over-limit
        where: dialog
        within: 15
        match: &limit
          - "(?i)^[│ ]*(?:[⎿●⏺⚠∷]\\s+)?you(?:['\u2019]ve| have) (?:hit|reached) your [\\w .'\u2019-]{0,30}(?:limit|budget)\\b"
          - "(?i)^[│ ]*(?:[⎿●⏺⚠∷]\\s+)?you['\u2019]re out of (?:extra )?usage"
          - '(?i)^[│ ]*(?:[⎿●⏺⚠∷]\s+)?(?:(?:claude|ai|usage|weekly|session|opus|sonnet|\d+-hour) )*limit reached(?:$| ?[·∙•.|])'
        unless_followed_by: [*message, *spinner]
      - name: dialog-keys
        state: blocked
        where: dialog
        within: 12
        match:
          - *keys
          - '(?i)\besc to (?:close|exit|go back|dismiss)\b|[(\[]y/n[)\]]\W*$|^ *Paste code here|press enter to'
          - '^[│ ]+❯ \S'
        unless_followed_by: [*message, *spinner]

      - name: dialog-above-draft
        state: blocked
        within: 2
        match: '^ *Send or clear your message to answer'
        has_menu: true

      - name: login
        state: blocked
        within: 12
        match:
          - '^(?:[●⏺∷]| *⎿)\s+(?:[^"`:\n]{1,60}[·∙]\s+(?:Please r|R)un /login\W*$|Please run /login|API Error: 401\b)'
          - '^(?:[●⏺∷]| *⎿)\s+(?:API Error(?:.*\n)?.*Please run /login|Credit balance (?:is )?too low)'
          - '^∷ .*(?:API Error: 401|(?i:invalid api key))'
        unless_followed_by: [*message, *spinner, Login successful, &newer '^❯ [^/\s]|^∷ ']
      - name: login-footer
        state: blocked
        where: footer
        match: '(?:Not logged in|API key) · (?:Please r|R)un /login'

      - name: limit
        state: over-limit
        within: 12
        match: *limit
        unless_followed_by: [*message, *spinner, Login successful, *newer]
        # Only indented: a row of an answer or of a file that is shown.
        unless: '^ {2,8}[^ ⎿⚠]'
      - name: api-limit
        state: over-limit
        within: 12
        match: '^(?:[●⏺∷]| *⎿)\s+API Error(?!.*etrying in).*(?:\b429\b|reached your specified)'
        unless_followed_by: [*message, *spinner, *newer]
      - name: limit-footer
        state: over-limit
        where: footer
        match: *limit

      - name: spinner
        state: busy
        within: 30
        match:
          - *spinner
          - '^[^\s●⏺❯>].*(?:[↓↑⚒] ?[\d.,]+[kM]? tokens|\(.*\b(?:esc|ctrl\+c) to interrupt)'
          - '^[●⏺] \w+… \(\d+[hms]\b'
        unless: &finished '^[✢✳✶✻✽*] [^\s…]+ for \d'
        unless_followed_by:
          - *message
          - *finished
          - &interrupted '^(?: *⎿|∷)\s+(?:Interrupted|User rejected|User declined)\b'
      - name: tool-running
        state: busy
        within: 12
        match: '^(?: *⎿|[·✢✳✶✻✽*])\s+(?:(?:Running|Waiting)…|.*\b[Rr]etrying in \d+.*attempt \d)'
        unless_followed_by: [*message, *finished, *interrupted]
      - name: interrupt-hint
        state: busy
        where: footer
        match: '(?:^ *|· |  )(?:esc|ctrl\+c) to interrupt'
      - name: queued-messages
        state: busy
        where: input
        match: '^Press up to edit queued'

      - name: error
        state: error
        within: 12
        match: '^(?:[●⏺∷]| *⎿)\s+(?:API Error\b|Request timed out|Prompt is too long)'
        unless_followed_by: [*message, *newer]

      - name: background-summary
        state: working-background
        within: 12
        match:
          - '^[·✢✳✶✻✽*] (?:.* )?[1-9]\d* [a-z ]+ still running'
          - '^[·✢✳✶✻✽*] (?:.*· )?Waiting for [1-9]\d* .*(?:agent|workflow|task|shell|monitor)'
        unless_followed_by: [*message, *finished]
      - name: background-footer
        state: working-background
        where: footer
        match:
          - '(?:^ *|[·,] |  )[1-9]\d* (?:(?:background|local|remote) (?:agent|task|workflow|bash|shell)|shell|monitor|bash)(?:e?s)?\b'
          - '^ *◯ .*\d[hms] · [↓↑] [\d.]+[kM]? tokens'

      - name: interrupted
        state: idle
        within: 12
        match: *interrupted
        unless_followed_by: '^[●⏺❯>]\s'
        ends_turn: true
