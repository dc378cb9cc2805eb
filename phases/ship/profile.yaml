name: ship
workflow: 1
about: Check and review your branch in one round, and open its pull request
entry: true
roles:
  - {role: analyser, duty: review, count: 2, optionalCount: 2, minDistinctProviders: 2}
adversarial: true
rounds: 1
phases: [intake, check, analyse, vote, choose, persist]
routes: [done, fix, ship]
options:
  - {name: target, usage: "ship what is committed on `BRANCH` (default: your checkout)"}
  - {name: action, usage: "what to do with the verified branch", choices: [push, follow, local, skip]}
  - {name: base, usage: "the branch `REF` that the pull request goes into"}
  - {name: pr-text, usage: "the pull request's `TEXT`, title first; or accept, or cancel"}
  - {name: branch, usage: "the `NAME` of the new branch, if you are on the default one"}
  - {name: commit, switch: true, usage: "let --action commit your uncommitted work, without asking"}
  - {name: message, usage: "the message `TEXT` of that commit (default: a reviewer's words)"}
  - {name: run-code, switch: true, usage: "let the code of commits that were not made in this clone run here, without asking"}
  - {name: recheck, usage: "run the last checks again, on the branch as it is now, and keep the review", switch: true}
