name: implementation
workflow: 3
about: Build one stage of the approved plan, and have it checked and verified
roles:
  - {role: executor, duty: executor, count: 1}
  - {role: analyser, duty: verifier, count: 2, optionalCount: 1, minDistinctProviders: 2}
  - {role: report-writer, duty: implementation-report, count: 1}
rounds: 2
phases: [intake, execute, check, verify, vote, report, persist]
routes: [final-verification, implementation, error-analysis, implementation-planning, implementation-option-selection]
options:
  - {name: stage, usage: "take stage `N`, several as in 2,4 with those that they need, or all"}
  - {name: approve, usage: "approve the plan first", switch: true}
  - {name: base, usage: "the branch or commit `REF` that the work builds on"}
  - {name: accept-drift, usage: "go on although files of the plan have changed since it was written", switch: true}
  - {name: close, usage: "record `COMMIT` as the work of --stage, and run its commands, with no worker"}
  - {name: reason, usage: "with --close, the `TEXT` that says why the stage is closed although a check fails"}
  - {name: recheck, usage: "run the last checks again, on the branch as it is now, and keep the review", switch: true}
