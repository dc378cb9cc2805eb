# The scan for secrets.
# The Korean is model-written: see README.md.
"%s: commit %s adds a secret (%s)": "%s: 커밋 %s에서 비밀 값(%s)을 추가합니다"
"%s: commit %s adds a secret (%s), which stays in the history though a later commit removes it": "%s: 커밋 %s에서 비밀 값(%s)을 추가합니다. 이후 커밋에서 지워도 이력에 남습니다"
"%s: commit %s writes the mark that hid %s in a prompt, in place of real text": "%s: 커밋 %s에서 실제 내용 대신 프롬프트의 %s 가림 표시를 썼습니다"
"the message of commit %s holds a secret (%s)": "커밋 %s의 메시지에 비밀 값(%s)이 있습니다"
"Workers do not see these untracked files, which look like secrets: %s. To hand one over, name it in worktree.copy, or `git add` it.": "추적되지 않는 다음 파일은 비밀 값으로 보여 워커에게 보이지 않습니다: %s. 넘기려면 worktree.copy에 적거나 `git add` 하세요."
"Branch %s could not be searched for secrets, so it was not pushed: %s": "%s 브랜치에서 비밀 값을 검사하지 못해 푸시하지 않았습니다: %s"
"Branch %s was not pushed: %s. Take that out of the commit itself, as with `git rebase --interactive`, and verify again.": "%s 브랜치를 푸시하지 않았습니다: %s. `git rebase --interactive` 등으로 해당 커밋에서 지운 뒤 다시 검증하세요."
"The commits of %s up to %s were made one, since a secret was left in their history.": "이력에 비밀 값이 남아 있어 %s 브랜치의 커밋을 %s까지 하나로 합쳤습니다."
