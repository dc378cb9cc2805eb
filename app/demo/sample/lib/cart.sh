# A cart is a list of prices.

cart_total() {
	total=0
	for price in "$@"; do
		total=$((total + price))
	done
	echo "$total"
}

cart_average() {
	echo $(($(cart_total "$@") / $#))
}
