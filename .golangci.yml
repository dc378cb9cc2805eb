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
    # internal/layers_test.go keeps imports from running up. These rules keep a package from some of what lies beneath it.
    depguard:
      rules:
        tui:
          files: ["**/tui/**"]
          deny:
            - {pkg: okstra/phases, desc: the console draws and decides nothing}
            - {pkg: okstra/dispatch, desc: the console reaches workers only through the lead}
            - {pkg: okstra/panes, desc: the console reaches panes only through the lead}
        views:
          files: ["**/tui/internal/screen/**", "**/tui/internal/modal/**"]
          list-mode: lax
          allow: [okstra/internal/config/models, okstra/internal/store/search] # for a table of names, and the type of a match
          deny:
            - {pkg: okstra/internal/store, desc: a view gets what it draws}
            - {pkg: okstra/internal/config, desc: a view gets what it draws}
            - {pkg: os, desc: a view returns a decision for the console to carry out}
        vote:
          files: ["**/phases/internal/vote/*.go", "!$test"]
          list-mode: strict
          allow: [cmp, maps, slices, strings, fmt, okstra/schemas, okstra/internal/run/stance]
        panes:
          files: ["**/panes/**"]
          deny:
            - {pkg: okstra/schemas, desc: panes know nothing of tasks}
            - {pkg: okstra/internal/run, desc: panes know nothing of tasks}
        product:
          files: ["!$test", "!**/internal/testkit/**", "!**/e2e/**", "!**/bench/**"]
          deny:
            - {pkg: okstra/internal/testkit, desc: test doubles are for tests only}
            - {pkg: testing, desc: a helper for tests belongs in internal/testkit}
  exclusions:
    presets: [std-error-handling, comments]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [okstra]
