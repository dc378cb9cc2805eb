# Every key that the release read. Never change it.
workers: [own, beta:large]
writer: gamma
critic: delta
backend: pty
teardown: keep
timeout: 20m
budget: 500k
language: ko
providers:
  own: {command: [/bin/cat, -u], tty: true, model: small}
qa:
  test: sh test.sh
worktree:
  copy: [.env]
  setup: sh qa.sh setup
panes:
  layout: window
prices:
  own: {input: 3, cached: 0.3, output: 15}
