# Services that tests need. The Korean is model-written: see README.md.
"the service %w did not start: %s": "%w 서비스가 시작되지 않았습니다: %s"
"the service %w ended while it was needed: %s": "%w 서비스가 사용 중에 종료되었습니다: %s"
"`%s` was not run, since %v\nThat says nothing of the code. Mend the service, then: %s": "`%s` 명령을 실행하지 않았습니다. %v\n코드의 문제는 아닙니다. 서비스를 고친 뒤 실행하세요: %s"
"worktree.setup left a process running, which okstra ended. If the tests need a server, name it under `services` in the config.": "worktree.setup이 남긴 프로세스를 okstra가 종료했습니다. 테스트에 서버가 필요하면 설정의 `services`에 지정하세요."
"Nothing was run, since services start only from a commit of your own, and this code shares none with your default branch.": "아무것도 실행하지 않았습니다. 서비스는 본인의 커밋에서만 시작하는데, 이 코드에는 기본 브랜치와 공통된 커밋이 없습니다."
