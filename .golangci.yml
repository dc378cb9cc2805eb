version: "2"
run:
  build-tags: [real, soak, crashpoint]
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # Imports run one way: cmd → tui, phases → dispatch → panes, with schemas and internal beneath.
    depguard:
      rules:
        tui:
          files: ["**/tui/**"]
          deny:
            - {pkg: okstra/phases, desc: the console draws and decides nothing}
            - {pkg: okstra/app/host, desc: the console knows the host only as tui.Host}
            - {pkg: okstra/dispatch, desc: the console reaches workers only through the lead}
            - {pkg: okstra/panes, desc: the console reaches panes only through the lead}
        host:
          files: ["**/app/**"]
          deny:
            - {pkg: okstra/tui, desc: the host serves the console and the commands alike}
        views:
          files: ["**/tui/internal/screen/**", "**/tui/internal/modal/**"]
          deny:
            - {pkg: okstra/internal/store, desc: a view gets what it draws}
            - {pkg: okstra/internal/config, desc: a view gets what it draws}
            - {pkg: os, desc: a view returns a decision for the console to carry out}
        phases:
          files: ["**/phases/**"]
          deny:
            - {pkg: okstra/tui, desc: the lead knows the operator only as run.Operator}
        vote:
          files: ["**/phases/internal/vote/*.go", "!$test"]
          list-mode: strict
          allow: [cmp, maps, slices, strings, fmt, okstra/schemas, okstra/internal/run/stance]
        dispatch:
          files: ["**/dispatch/**"]
          deny:
            - {pkg: okstra/phases, desc: dispatch is beneath the lead}
            - {pkg: okstra/tui, desc: dispatch is beneath the console}
        panes:
          files: ["**/panes/**"]
          deny:
            - {pkg: okstra/phases, desc: panes know nothing of tasks}
            - {pkg: okstra/dispatch, desc: panes know nothing of tasks}
            - {pkg: okstra/tui, desc: panes know nothing of tasks}
            - {pkg: okstra/schemas, desc: panes know nothing of tasks}
            - {pkg: okstra/internal/run, desc: panes know nothing of tasks}
        product:
          files: ["!$test", "!**/internal/testkit/**", "!**/e2e/**", "!**/bench/**"]
          deny:
            - {pkg: okstra/internal/testkit, desc: test doubles are for tests only}
            - {pkg: testing, desc: a helper for tests belongs in internal/testkit}
        foundations:
          files: ["**/internal/**", "**/schemas/**", "**/prompts/**", "!**/phases/internal/**", "!**/tui/**", "!**/dispatch/**", "!**/cmd/**", "!$test"]
          deny:
            - {pkg: okstra/app, desc: foundations import nothing above them}
            - {pkg: okstra/tui$, desc: foundations import nothing above them}
            - {pkg: okstra/phases, desc: foundations import nothing above them}
            - {pkg: okstra/dispatch, desc: foundations import nothing above them}
            - {pkg: okstra/panes, desc: foundations import nothing above them}
  exclusions:
    presets: [std-error-handling, comments]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [okstra]
