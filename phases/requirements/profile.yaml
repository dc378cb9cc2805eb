name: requirements-discovery
workflow: 3
about: Turn a vague request into requirements that can be checked
entry: true
roles:
  - {role: analyser, duty: requirements, count: 2, optionalCount: 3, minDistinctProviders: 2}
  - {role: critic, duty: critic-scope, optionalCount: 1, dynamic: true}
  - {role: report-writer, duty: requirements-report, count: 1}
adversarial: true
rounds: 1
phases: [intake, analyse, vote, report, persist]
routes: [error-analysis, implementation-option-selection]
