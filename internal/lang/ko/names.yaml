# Tokens that are drawn as words, by kind. The Korean is model-written: see README.md.
"schemas.Status|running": "실행 중"
