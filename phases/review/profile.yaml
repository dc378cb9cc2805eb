name: review
workflow: 2
about: Review your branch, a commit or a pull request, with the findings checked by vote
entry: true
roles:
  - {role: analyser, duty: review, count: 2, optionalCount: 2, minDistinctProviders: 2}
adversarial: true
rounds: 1
phases: [intake, check, analyse, vote, persist]
routes: [review, done]
options:
  - {name: target, usage: "review `WHAT`: a commit, a branch, a range, or a pull request's number or address"}
  - {name: staged, switch: true, usage: "review only what is staged"}
  - {name: base, usage: "review everything since the merge base with `REF` (default: the default branch)"}
  - {name: post, switch: true, usage: "leave the upheld findings on the pull request, once you have seen them"}
  - {name: run-code, switch: true, usage: "let the code of a pull request, or of a fetched branch, run on this machine, without asking"}
  - {name: recheck, usage: "run the last checks again, on the branch as it is now, and keep the review", switch: true}
