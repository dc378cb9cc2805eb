#!/bin/sh
# Answers a checkout request. The arguments are the prices in the cart.
. ./lib/cart.sh
. ./lib/shipping.sh

receipt() {
	shipping=$(shipping_fee "$@") || return 1
	echo "total=$(($(cart_total "$@") + shipping))"
}

if body=$(receipt "$@" 2>/dev/null); then
	echo "200 $body"
else
	echo "500 internal error"
fi
