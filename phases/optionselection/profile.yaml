name: implementation-option-selection
workflow: 3
about: Compare the ways to do it, and pick one
entry: true
roles:
  - {role: analyser, duty: direction, count: 3, optionalCount: 2, minDistinctProviders: 3}
  - {role: report-writer, duty: direction-report, count: 1}
adversarial: true
rounds: 2
phases: [intake, analyse, vote, report, persist]
routes: [implementation-planning, technical-verification]
options:
  - {name: direction, usage: "name the direction to take, as `TEXT`"}
