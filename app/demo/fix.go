package demo

import (
	"strings"

	"okstra/schemas"
)

const (
	fixType = "fix"

	// The second worker stops the division by zero, and then takes an order for nothing. Its own test is content with that.
	bareAverage = `echo $(($(cart_total "$@") / $#))`
	safeAverage = `[ $# -gt 0 ] || set -- 0
	` + bareAverage
	noErrorCases = `. ./test/expect.sh
expect "an empty cart is no server error" "[24]*" "$(sh checkout.sh)"
exit "$failed"
`
	noOrderCases = `. ./test/expect.sh
expect "an empty cart is no server error" "[24]*" "$(sh checkout.sh)"
expect "an empty cart is not charged" "" "$(sh checkout.sh | grep 'total=[1-9]')"
exit "$failed"
`
)

type solution struct {
	Summary       string             `json:"summary"`
	Cause         string             `json:"cause"`
	CommitMessage string             `json:"commitMessage"`
	Kind          schemas.ChangeKind `json:"kind,omitempty"`
	Test          struct {
		Command string   `json:"command"`
		Files   []string `json:"files"`
	} `json:"test"`
}

type blindReview struct {
	Findings []schemas.Claim `json:"findings"`
	Prefer   string          `json:"prefer"`
}

func fix(c call) (any, error) {
	switch {
	case c.Step == schemas.StepExecute && c.repairs():
		return document(c)
	case c.Step == schemas.StepExecute:
		return solve(c)
	case c.Step == schemas.StepVerify && c.repairs():
		return blindReview{Findings: []schemas.Claim{}}, nil
	case c.Step == schemas.StepVerify:
		return reviewBlind(c), nil
	default:
		return c.vote(nil), nil
	}
}

func solve(c call) (any, error) {
	s := solution{
		Cause:   "cart_average divides by the number of things in the cart, which aborts the shell when that is 0.",
		Summary: "Answer 400 to an empty cart before anything is priced.", CommitMessage: "fix: refuse an empty cart",
	}
	file, cases, edits := "checkout.sh", noOrderCases, []string{silence, guard + silence}
	if c.seat == 1 {
		s.Summary, s.CommitMessage = "Take the average of an empty cart to be 0.", "fix: average an empty cart as 0"
		file, cases, edits = "lib/cart.sh", noErrorCases, []string{bareAverage, safeAverage}
	}
	s.Test.Command, s.Test.Files = "sh "+emptyCartTest, []string{emptyCartTest}
	_, err := c.buildIn(file, s.CommitMessage, emptyCartTest, cases, edits...)
	return s, err
}

func reviewBlind(c call) blindReview {
	review := blindReview{Findings: []schemas.Claim{}}
	for _, diff := range c.Attachments {
		id, isDiff := strings.CutPrefix(diff.Title, "The diff of candidate ")
		switch {
		case !isDiff:
		case strings.Contains(diff.Text, "400 cart is empty"):
			c.say("read  the diff of "+id, id+" passes both tests.")
			review.Prefer = id
		default:
			c.say("read  the diff of "+id, id+" passes only its own test: it charges shipping for nothing.")
		}
	}
	return review
}
