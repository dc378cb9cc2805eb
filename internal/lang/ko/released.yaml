# What only earlier builds stored, so that their runs still read in Korean.
# The Korean is model-written: see README.md.
"Parts of the project's pull request template are not filled in: %s.": "프로젝트의 풀 리퀘스트 템플릿에 채우지 않은 부분이 있습니다: %s."
"Left for you to fill in, from the project's template:": "프로젝트 템플릿에서 직접 채워야 할 부분:"
"Do you accept this %w? You can also request a revision, and say what should change.": "이 %w 결과를 수락합니까? 수정을 요청하고 무엇을 바꿔야 하는지 적을 수도 있습니다."
