name: project-analysis
workflow: 2
about: Map the project's components, entry points, dependencies and features
entry: true
roles:
  - {role: analyser, duty: project-analysis, count: 2, optionalCount: 3, minDistinctProviders: 2}
  - {role: report-writer, duty: project-analysis-report, count: 1}
adversarial: true
rounds: 2
phases: [intake, analyse, vote, report, persist]
routes: [done]
options:
  - {name: build-on, usage: "build on the earlier analysis in `TASK`, or on none (default: the nearest)"}
  - {name: scope, usage: "analyse only these `PATHS` (default: the brief's, else the whole project)"}
  - {name: exclude, usage: "leave these `PATHS` or patterns out of the analysis"}
