package demo

import (
	"okstra/internal/run"
	"okstra/schemas"
)

const shipType = "ship"

// shipOpening ships the branch that the review is of. The demo wrote that, so its code may run.
func shipOpening() run.Request {
	return run.Request{Type: shipType, Task: "shop/" + shipType, Workers: workers[:2], Options: map[string]string{"target": reviewedBranch, "run-code": "true"}}
}

// shipBranch finds nothing that blocks, so there is no vote.
func shipBranch(c call) (any, error) {
	var claims []schemas.Claim
	if c.seat == 0 {
		claims = append(claims, claim(schemas.Minor, paysShipping, "The checkout answers total=5 for nothing. Have shipping_fee give 0 for no items.", "lib/cart.sh", emptyIsZero))
	}
	return struct {
		Findings []schemas.Claim `json:"findings"`
		Summary  string          `json:"summary"`
	}{c.raise(claims...).Findings, "cart_average divided by the number of things in the cart, so an empty one made the checkout answer 500. It now gives 0."}, nil
}
