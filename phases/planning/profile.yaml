name: implementation-planning
workflow: 3
about: Write a plan in stages, checked by vote, for you to approve
entry: true
roles:
  - {role: analyser, duty: planning, count: 2, optionalCount: 3, minDistinctProviders: 2}
  - {role: critic, duty: critic-plan, optionalCount: 1, dynamic: true}
  - {role: report-writer, duty: planning-report, count: 1}
duties: [plan-design, plan-vote, plan-rewrite]
adversarial: true
rounds: 2
phases: [intake, analyse, vote, report, plan-vote, persist]
routes: [implementation]
options:
  - {name: direction, usage: "name the direction to take, as `TEXT`"}
  - {name: no-plan-verification, usage: "skip the vote on the plan, which is not advised for one that will ship", switch: true}
