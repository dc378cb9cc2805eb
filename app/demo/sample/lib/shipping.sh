# Carts of dear things ship for free.

shipping_fee() {
	average=$(cart_average "$@") || return 1
	if [ "$average" -ge 50 ]; then echo 0; else echo 5; fi
}
