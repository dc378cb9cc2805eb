#!/bin/sh
# Runs every test in test/.
status=0
for file in test/*_test.sh; do
	sh "$file" || status=1
done
exit "$status"
