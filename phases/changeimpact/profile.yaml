name: change-impact-analysis
workflow: 2
about: List what a proposed change touches, and what must stay as it is
entry: true
roles:
  - {role: analyser, duty: change-impact-analysis, count: 2, optionalCount: 3, minDistinctProviders: 2}
  - {role: report-writer, duty: change-impact-analysis-report, count: 1}
adversarial: true
rounds: 2
phases: [intake, analyse, vote, report, persist]
routes: [done]
options:
  - {name: build-on, usage: "build on the earlier analysis in `TASK`, or on none (default: the nearest)"}
  - {name: scope, usage: "analyse only these `PATHS` (default: the brief's, else the whole project)"}
  - {name: exclude, usage: "leave these `PATHS` or patterns out of the analysis"}
