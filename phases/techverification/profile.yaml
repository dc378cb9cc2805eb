name: technical-verification
workflow: 2
about: Settle by experiment the facts that a direction hangs on
roles:
  - {role: analyser, duty: experiment, writes: true, count: 2, optionalCount: 3, minDistinctProviders: 2}
  - {role: report-writer, duty: experiment-report, count: 1}
rounds: 2
phases: [intake, analyse, vote, report, persist]
routes: [implementation-option-selection]
options:
  - {name: fact, usage: "test this `STATEMENT`, besides those that option selection left open"}
