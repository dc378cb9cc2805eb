# What the console is told when it asks for something, worded like the stored texts. The Korean is model-written: see README.md.

# A plan
"the plan has changed since it was shown; read it again": "표시된 뒤에 계획이 바뀌었습니다. 다시 읽어 주세요"
"the plan is approved: %v": "계획은 승인되었습니다: %v"
"no planner objects to this plan; to have something else changed, request a revision or edit it": "이 계획에 이의를 제기한 계획자가 없습니다. 다른 부분을 바꾸려면 수정을 요청하거나 직접 편집하세요"
"say what should change, so that the next run can change it": "다음 실행이 반영할 수 있도록 무엇을 바꿔야 하는지 적으세요"

# Answers, notes and waivers
"the answer to %w is empty": "%w 질문의 답변이 비어 있습니다"
"%w is %v and does not reopen; to change course, say so in the brief of a new run": "%w 질문은 이미 처리되어(%v) 다시 열 수 없습니다. 방향을 바꾸려면 새 실행의 브리프에 적으세요"
"the text is larger than the limit of %d KB; put it in a file of the project and name that": "글이 한도인 %d KB보다 큽니다. 프로젝트의 파일에 넣고 그 파일 이름을 적으세요"
"the text has %d lines and a field takes %d; put it in a file of the project and name that": "글이 %d줄인데 입력 칸에는 %d줄까지 들어갑니다. 프로젝트의 파일에 넣고 그 파일 이름을 적으세요"
"the note is empty": "메모가 비어 있습니다"
"the run has no report yet": "이 실행에는 아직 보고서가 없습니다"
"%w is waived: %v": "%w 항목은 면제되었습니다: %v"
"already done": "이미 처리됨"
"the vote on %w is not over; waive it once it is": "%w 항목의 투표가 끝나지 않았습니다. 끝난 뒤에 면제하세요"
"%w of run %s blocks nothing, so there is nothing to waive": "%[2]s 실행의 %[1]w 항목은 아무것도 차단하지 않으므로 면제할 필요가 없습니다"
"a waiver needs a reason, which stays in the report and the pull request": "면제하려면 사유가 필요합니다. 사유는 보고서와 풀 리퀘스트에 남습니다"

# The editor
"editor %q: %s; check $VISUAL and $EDITOR. What it saved is in %s": "편집기 %q 오류: %s. $VISUAL과 $EDITOR를 확인하세요. 저장한 내용은 %s 파일에 있습니다"

# Workers
"%w has no open pane; zoom its tile to read its output": "%w 워커에는 열린 창이 없습니다. 출력은 타일을 확대해서 읽으세요"
"%w has nothing to try again": "%w 워커에는 다시 시도할 것이 없습니다"
"%w is stopped: %v": "%w 워커는 중지되었습니다: %v"
"%q is no worker of this run": "%q: 이 실행의 워커가 아닙니다"
"the run is %v, so there is nothing to %w": "진행 중인 실행이 아니므로(%v) %w 명령을 보낼 수 없습니다"
"no panes await that choice": "그 선택을 기다리는 창이 없습니다"

# Starting a run
"the brief is empty; say what the task is, as text or with --brief FILE, or name a task with --task KEY": "브리프가 비어 있습니다. 어떤 작업인지 적으세요"
"%q is not a model's name; write provider:model, as in claude:opus": "%q: 모델 이름이 아닙니다. claude:opus처럼 프로바이더:모델 형식으로 적으세요"
"the next step of task %w was not taken: %v": "%w 작업의 다음 단계를 진행하지 못했습니다: %v"
"your config now has `teardown: %w`, but this project's has `teardown: %w`, which goes first": "내 설정에 `teardown: %w` 값을 저장했지만, 이 프로젝트 설정의 `teardown: %w` 값이 우선합니다"

# Archiving, renaming and deleting
"run %s is live, so nothing was changed; try again when it has ended": "%s 실행이 진행 중이어서 아무것도 바꾸지 않았습니다. 끝난 뒤에 다시 시도하세요"
"your checkout is on %w, a branch of task %w, so nothing was changed; switch to another first": "현재 체크아웃한 %w 브랜치가 %w 작업의 것이어서 아무것도 바꾸지 않았습니다. 먼저 다른 브랜치로 전환하세요"
"the worktree %w": "워크트리 %w"
"the worktree %s, which could not be examined and may hold work": "워크트리 %s (확인할 수 없으며 작업 내용이 남아 있을 수 있음)"
"the worktree %s, with uncommitted work in %s": "워크트리 %s (커밋하지 않은 변경: %s)"
"no planner's vote on the plan came back; plan again with `okstra run %s --task %s`": "계획에 대한 투표가 하나도 돌아오지 않았습니다. `okstra run %s --task %s` 명령으로 다시 계획하세요"
"%s blocks approval: %v\nanswer it first: %s": "%s 질문이 승인을 차단합니다: %v\n먼저 답변하세요: %s"
"%s sent this plan back (%v); plan again with `okstra run --task %s`": "%s 답변으로 이 계획을 돌려보냈습니다(%v). `okstra run --task %s` 명령으로 다시 계획하세요"
"%v\nyour edit is kept in %s, and the next edit goes on from it; to drop it, empty that file": "%v\n편집한 내용은 %s 파일에 남아 있으며 다음 편집은 거기서 이어집니다. 버리려면 그 파일을 비우세요"
"workers of run %s are still at work, so nothing was changed; `okstra resume %s` takes them over": "%s 실행의 워커가 아직 작업 중이어서 아무것도 바꾸지 않았습니다. `okstra resume %s` 명령으로 이어받을 수 있습니다"
"editor %q: %s; check $VISUAL and $EDITOR. The place is %s:%d": "편집기 %q 오류: %s. $VISUAL과 $EDITOR를 확인하세요. 위치: %s:%d"
"the brief and %v, with all reports and logs, in %s": "%[2]s 폴더의 브리프와 %[1]v, 모든 보고서와 로그"
"1 run": "실행 1건"
"%d runs": "실행 %d건"
"%v, with %v neither merged nor pushed": "%v (병합도 푸시도 하지 않은 %v)"
"%v on no branch, kept under %w%v": "어느 브랜치에도 없이 %[2]w 아래에 보관된 %[1]v%[3]v"
