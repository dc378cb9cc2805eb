# The console's screens and modals. The Korean is model-written: see README.md.
"%d need you": "확인 필요 %d건"
"Round %s of votes on the plan: %s to check.": "계획 투표 %s라운드: %s를 확인합니다."
"%d items": "항목 %d개"
