. ./test/expect.sh
expect "cheap things pay shipping" "200 total=75" "$(sh checkout.sh 30 40)"
expect "dear things ship free" "200 total=120" "$(sh checkout.sh 120)"
expect "an empty cart is no server error" "[24]*" "$(sh checkout.sh)"
exit "$failed"
