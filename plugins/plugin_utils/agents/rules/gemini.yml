---
# Google's Gemini CLI. Past prompts are framed like the input box, so what follows a box decides.
agents:
  gemini:
    process:
      - '(?:^|/)gemini(?:\.m?js)?$'
      - '/gemini-cli/(?:.*/)?dist/index\.js$'

    launch:
      command: [gemini]
      with_id: [--session-id, "{id}"]
      resume: [--resume, "{id}"]
      resume_latest: [--resume, latest]
      with_prompt: ["--prompt-interactive={prompt}"]

    input:
      start:
        - '^ ?[╭─▀▄].*\n[│ ]{0,2}[>!*](?:\s|$)(?<!\n)'
        - '^[│ ]{0,2}[>!*] +(?=Type your message)'
      end: '^ ?[╰─▀▄]'
      never_above:
        - &menu '^[│ ]*[●❯›] +\d+\. '
        - &answer '^✦ '
        - '^ ?╭'
        - &spinner '^ ?[⠀-⣿] '
      placeholder: '^Type your message'
      queue_key: tab
      alters: ['\A[!/]', '\A(?:exit|quit)\Z']

    resets: '(?i)\b(?:resets?|reset) (?:at |after )?([^\n│]+?)\.? *(?:│|$)'

    rules:
      - name: resuming
        state: starting
        where: dialog
        within: 8
        match: '^ ?[⠀-⣿] Resuming session'
      # The box comes seconds before the conversation, and a prompt that it takes then is dropped from that.
      - name: no-conversation-yet
        state: starting
        just_resumed: true
        match: '\A(?!(?:.*\n)* ?[>✦] )(?:(?:.*\n){0,7}.*\Z|(?:.*\n)*?.*(?:Gemini CLI v|Tips for getting))'
      - name: limit-dialog
        state: over-limit
        where: dialog
        within: 15
        match: '^│ Usage limit reached'
        unless_followed_by: *answer
      - name: menu
        state: blocked
        where: dialog
        match: [*menu, '^│ +● +(?:Yes|No|Allow|Trust)\b']
        unless_followed_by: *answer
      - name: dialog-keys
        state: blocked
        where: dialog
        within: 15
        match: '(?i)\benter to (?:select|confirm|submit)|^│ *(?:Allow execution|Apply this change|Do you (?:want|trust)).*\?'
        unless_followed_by: *answer
      - name: waiting
        state: blocked
        within: 8
        match: '^ ?[⠀-⣿] +(?:Waiting for (?:user confirmation|auth)|.*[Ss]hell awaiting input)'
        unless_followed_by: *answer
      - name: confirmation-above-input
        state: blocked
        within: 10
        match: '^│ ● \d+\. '
        unless_followed_by: [*answer, *spinner, '^[ℹ✕╭]']

      - name: title-action-required
        state: blocked
        where: title
        match: '^✋ +Action Required'
        has_menu: true

      - name: title-working
        state: busy
        where: title
        match: '^[✦⏲] '
      - name: spinner
        state: busy
        within: 12
        match: [*spinner, '^ ?[^\s✦│>].*\(esc to cancel, \d', '^ ?\(esc to cancel, \d']
        unless_followed_by: *answer

      - name: login
        state: blocked
        within: 16
        match: '^✕ .*(?:\n  .*){0,2}(?:"code":401|UNAUTHENTICATED|API key not valid)'
        unless_followed_by: [*answer, &newer '^✕ |^[ │]{0,2}> [^/\s]']
      - name: limit
        state: over-limit
        within: 16
        match: '(?i)^(?:[✕ℹ⚡⚠] .*(?:\n  .*)?|│ )(?:quota exceeded|usage limit reached|(?:exhausted|reached|exceeded)\s+your\s.*(?:quota|capacity)|"code":429)'
        unless_followed_by: [*answer, '(?i)switch(?:ed|ing) (?:to|from)', *newer]
      - name: error
        state: error
        within: 16
        match: '^✕ '
        unless_followed_by: [*answer, *newer]

      - name: background-shells
        state: working-background
        within: 4
        match: '(?i)(?:^ *|[|·] |  )[1-9]\d* background process(?:es)?\b'
