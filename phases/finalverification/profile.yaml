name: final-verification
workflow: 3
about: Decide whether finished stages, or a branch of your own, can be released
entry: true
roles:
  - {role: analyser, duty: acceptance, count: 2, optionalCount: 3, minDistinctProviders: 2}
  - {role: critic, duty: critic-acceptance, optionalCount: 1, dynamic: true}
  - {role: report-writer, duty: final-verification-report, count: 1}
rounds: 2
phases: [intake, check, analyse, vote, report, persist]
routes: [release-handoff, final-verification, error-analysis, implementation-option-selection, implementation-planning, implementation, done]
options:
  - {name: stage, usage: "take stage `N`, or all of them"}
  - {name: base, usage: "review the current branch against `REF`, with the brief as its requirements"}
  - {name: recheck, usage: "run the last checks again, on the branch as it is now, and keep the review", switch: true}
