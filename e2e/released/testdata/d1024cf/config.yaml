# Every key that the release read. Never change it.
workers: [own, beta:large]
writer: gamma
critic: delta
executor: alpha
backend: pty
teardown: keep
branch: fix/{group}-{id}-{issue}
timeout: 20m
budget: 500k
language: ko
providers:
  own: {command: [/bin/cat, -u], tty: true, model: small, effort: low, read-only: true}
  agent: {acp: [/bin/cat, --acp]}
mcp:
  db: {command: [/bin/cat, --mcp], tools: [query], env: {MODE: read}}
qa:
  test: sh test.sh
mutation: strict
mutation-time: 1m
architecture:
  style: layered
projects:
  web: ../web
vote:
  rounds: 3
  mode: lightweight
plan-verification: false
run-checks: true
worktree:
  copy: [.env]
  setup: sh qa.sh setup
panes:
  layout: window
prices:
  own: {input: 3, cached: 0.3, output: 15}
