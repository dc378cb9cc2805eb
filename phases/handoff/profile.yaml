name: release-handoff
workflow: 3
about: Push verified work and open its pull request, or check it out here
phases: [intake, choose, ship, persist]
routes: [done]
options:
  - {name: stage, usage: "take stage `N`, several as in 1,3, or all of them"}
  - {name: stack, usage: "open one pull request for each stage, on the branch of the stage that it builds on", switch: true}
  - {name: action, usage: "what to do with the verified branch", choices: [push, follow, local, skip]}
  - {name: base, usage: "the branch `REF` that the pull request goes into"}
  - {name: pr-text, usage: "the pull request's `TEXT`, title first; or accept, or cancel"}
  - {name: branch, usage: "ship the work as the branch `NAME`"}
  - {name: recheck, usage: "run the last checks again, on the branch as it is now, and keep the review", switch: true}
