name: feature-analysis
workflow: 2
about: Trace one feature through its rules, state changes, outside calls and tests
entry: true
roles:
  - {role: analyser, duty: feature-analysis, count: 2, optionalCount: 3, minDistinctProviders: 2}
  - {role: report-writer, duty: feature-analysis-report, count: 1}
adversarial: true
rounds: 2
phases: [intake, analyse, vote, report, persist]
routes: [done]
options:
  - {name: build-on, usage: "build on the earlier analysis in `TASK`, or on none (default: the nearest)"}
  - {name: feature, usage: "the `FEATURE` to trace: a PF-NNN of a project analysis, or any words (default: the brief)"}
  - {name: scope, usage: "analyse only these `PATHS` (default: the brief's, else the whole project)"}
  - {name: exclude, usage: "leave these `PATHS` or patterns out of the analysis"}
