name: fix
workflow: 2
about: Make a small change in two rounds, and get a checked pull request
entry: true
roles:
  - {role: analyser, duty: fix-review, count: 2, optionalCount: 2, most: 4, writes: true, minDistinctProviders: 2}
duties: [fix]
rounds: 2
phases: [intake, execute, check, verify, vote, choose, persist]
routes: [done, release-handoff, requirements-discovery, error-analysis]
options:
  - {name: action, usage: "what to do with the verified branch", choices: [push, follow, local, skip]}
  - {name: base, usage: "the branch `REF` that the pull request goes into"}
  - {name: pr-text, usage: "the pull request's `TEXT`, title first; or accept, or cancel"}
  - {name: branch, usage: "the `NAME` that the branch ships under"}
  - {name: uncommitted, usage: "have the workers go on from a copy of your uncommitted work", switch: true}
  - {name: mine, usage: "enter a copy of your own change as a candidate: what is uncommitted, and with --base all since that", switch: true}
  - {name: test, usage: "with --mine, the `COMMAND` that runs your new tests (default: qa.test)"}
  - {name: revise, usage: "go on from the task's verified branch, as okstra revise does", switch: true}
  - {name: change, usage: "with --revise, the `TEXT` of what is to change (default: what the pull request asks for)"}
  - {name: recheck, usage: "run the last checks again, on the branch as it is now, and keep the review", switch: true}
  - {name: target, usage: "revise `BRANCH`, which need not be okstra's"}
  - {name: run-code, switch: true, usage: "let the code of commits that were not made in this clone run here, without asking"}
