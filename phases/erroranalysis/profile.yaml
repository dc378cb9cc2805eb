name: error-analysis
workflow: 2
about: Find out why something fails, with the causes checked by vote
entry: true
roles:
  - {role: analyser, duty: diagnosis, count: 2, optionalCount: 3, minDistinctProviders: 2}
  - {role: critic, duty: critic-scope, optionalCount: 1, dynamic: true}
  - {role: report-writer, duty: error-analysis-report, count: 1}
adversarial: true
rounds: 2
phases: [intake, analyse, vote, report, persist]
routes: [implementation-option-selection, error-analysis]
options:
  - {name: repro, usage: "run `CMD` in a throw-away tree, and give the workers its output"}
