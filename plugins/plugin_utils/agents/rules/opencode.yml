---
# opencode. Prompts, errors, dialogs and the input box all have a bar at their left; only the box has a foot.
agents:
  opencode:
    process: '(?:^|/)\.?opencode(?:\.exe)?$'

    launch:
      command: [opencode]
      resume: [--session, "{id}"]
      with_prompt: ["--prompt={prompt}"]

    input:
      start: '(?:\A|^(?! *┃).*\n) *┃\n *┃ {0,2}(?=(?:.*\n *┃)+.*\n *╹▀)'
      end: '^ *┃  \S.*\n *╹▀'
      never_above: '╹▀.*\n(?:.*\n)* *┃'
      sidebar: '• OpenCode \S+$'
      placeholder: '^Ask anything(?:…|\.\.\.)'
      queue_key: none
      alters: ['\A[!/]', '\A(?:exit|quit|:q)\Z']

    buttons: '(?<=  )(?:Allow once|Allow always|Reject|Confirm|Cancel)(?=  |$)'

    rules:
      - name: permission
        state: blocked
        where: dialog
        within: 6
        match: '^ *┃ +(?:Allow once|Confirm)  '
      - name: dialog-keys
        state: blocked
        where: dialog
        within: 5
        match: '^ *┃ .*\b(?:enter (?:submit|confirm|toggle)|esc (?:dismiss|cancel))'

      - name: interrupt-hint
        state: busy
        where: footer
        match: '\besc (?:again to )?interrupt|\[retrying'

      - name: login
        state: blocked
        within: 12
        grey: true
        match: '(?i)^ *┃  .*(?:api[ -]key|unauthorized|authentication|\b401\b).*(?=(?:\n *┃.*)+\n\n *▣ [^·\n]*·[^·\n]*\s*\Z)'
      - name: limit
        state: over-limit
        within: 12
        grey: true
        match: '(?i)^ *┃  .*(?:rate.limit|usage limit|quota|\b429\b).*(?=(?:\n *┃.*)+\n\n *▣ [^·\n]*·[^·\n]*\s*\Z)'
      # A turn that has ended well shows its time.
      - name: error
        state: error
        within: 12
        grey: true
        match: '(?<=┃\n) *┃  \S.*(?=(?:\n *┃  \S.*)*\n *┃\n\n *▣ [^·\n]*·[^·\n]*\s*\Z)'
