name: improvement-discovery
workflow: 2
about: Scan the code for what is worth improving, and make tasks of the candidates you pick
entry: true
roles:
  - {role: analyser, duty: improvement-discovery, count: 3, optionalCount: 2, minDistinctProviders: 3}
  - {role: report-writer, duty: improvement-discovery-report, count: 1}
adversarial: false
rounds: 2
phases: [intake, analyse, vote, report, persist]
routes: [done]
options:
  - {name: scope, usage: "scan these `PATHS`, with commas between them; . is all of where you are (default: the brief's, else ask)"}
  - {name: exclude, usage: "leave these `PATHS` or patterns out of the scan, as in vendor,*.pb.go"}
  - {name: lenses, usage: "1 to 4 `LENSES` of correctness, security, performance, reliability, architecture, readability, tests, docs (default: the brief's, else ask)"}
  - {name: max-candidates, usage: "offer at most `N` candidates, up to 12 (default: the brief's, else 8)"}
