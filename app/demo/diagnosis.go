package demo

import (
	"cmp"

	"okstra/schemas"
)

// The diagnosis has one finding that two workers make, one that the others doubt and its check
// reproduces, one that they refute, and one that cites code that is not there.
const (
	dividesByZero = "cart_average divides by the number of items, which is 0 for an empty cart"
	averageFails  = "The shipping fee needs an average price, and an empty cart has none"
	errorHidden   = "checkout.sh throws the real error away, so the 500 says nothing"
	totalUnset    = "cart_total leaves its total unset when the cart is empty"
	sessionLost   = "The cart is dropped when its session expires"

	division = `echo $(($(cart_total "$@") / $#))`
	average  = `average=$(cart_average "$@") || return 1`
	silence  = `if body=$(receipt "$@" 2>/dev/null); then`

	errorShown = `said=$(sh checkout.sh 2>&1)
echo "an empty cart prints: $said"
echo "$said" | grep -qi division
`
)

func diagnose(c call) (any, error) {
	switch c.Step {
	case schemas.StepVote:
		return c.vote(map[string]stand{
			dividesByZero: {verdict: schemas.Agree, reason: "I looked for a guard in each caller, and there is none.", sameAs: averageFails},
			averageFails:  {verdict: schemas.Agree, reason: "With no prices, $# is 0 and the division aborts.", sameAs: dividesByZero},
			errorHidden:   {verdict: schemas.Disagree, reason: "The shell reports a division by zero itself, so I expect it on stderr."},
			totalUnset:    {verdict: schemas.Disagree, reason: "The total is set to 0 before the loop.", against: cite("lib/cart.sh", "total=0")},
			sessionLost:   {verdict: schemas.Disagree, reason: "There is no lib/session.sh, and nothing here has sessions."},
		}), nil
	case schemas.StepReport:
		c.say("read  the findings and their votes", "Two findings hold, one of them by its check, and two do not.")
		return diagnosis(c), nil
	default:
		return suspicions(c), nil
	}
}

func suspicions(c call) schemas.Analysis {
	switch c.seat {
	case 0:
		c.say("read  checkout.sh", "Any failure of receipt becomes a 500.", "read  lib/shipping.sh", "read  lib/cart.sh", "cart_average divides by $#.")
		return schemas.Analysis{Findings: []schemas.Claim{
			{ID: "1", Title: dividesByZero, Severity: schemas.Critical, Evidence: cite("lib/cart.sh", division),
				Detail: "With no prices the shell aborts on a division by zero, and checkout.sh turns that into a 500."},
			{ID: "2", Title: errorHidden, Severity: schemas.Minor, Evidence: cite("checkout.sh", silence),
				Detail: "The shell's message names the division, and goes to /dev/null.",
				Check:  schemas.ClaimCheck{Command: "sh test/error_shown.sh", Files: []schemas.CheckFile{{Path: "test/error_shown.sh", Content: errorShown}}}},
		}}
	case 1:
		c.say("read  test/checkout_test.sh", `grep  "cart_average"`, "read  lib/shipping.sh", "The fee asks for an average, whatever the cart holds.")
		return schemas.Analysis{Questions: []schemas.Question{emptyCartQuestion()}, Findings: []schemas.Claim{
			{ID: "1", Title: averageFails, Severity: schemas.Major, Evidence: cite("lib/shipping.sh", average),
				Detail: "shipping_fee calls cart_average without looking at the size of the cart."},
		}}
	default:
		c.say("read  lib/cart.sh", "The loop does not run for an empty cart.", `grep  "session"`, "Perhaps the session has expired.")
		return schemas.Analysis{Findings: []schemas.Claim{
			{ID: "1", Title: totalUnset, Severity: schemas.Major, Evidence: cite("lib/cart.sh", `for price in "$@"; do`),
				Detail: "The loop never runs, so there is no total to print."},
			{ID: "2", Title: sessionLost, Severity: schemas.Major, Evidence: cite("lib/session.sh", `[ "$age" -gt "$ttl" ] && cart=""`),
				Detail: "An expired session empties the cart in the middle of the checkout."},
		}}
	}
}

func emptyCartQuestion() schemas.Question {
	const refuse = "Refuse it: 400, cart is empty"
	return schemas.Question{
		Kind: schemas.KindDecision, Statement: "What should a customer get when they check out an empty cart?",
		Checked:   "test/checkout_test.sh only says that it must not be a server error.",
		HumanOnly: "What the shop offers its customers is a business decision.",
		Options:   []string{refuse, "Accept it: 200, with a total of 0"}, Recommended: refuse,
		Why: "An order with nothing in it would still reach the warehouse.", Blocks: schemas.BlocksNothing,
	}
}

func diagnosis(c call) schemas.Draft[schemas.Diagnosis] {
	// The operator may have stopped a worker, whose findings are then missing.
	leading := cmp.Or(idOf(c.Findings, dividesByZero), idOf(c.Findings, averageFails))
	causes := []schemas.Cause{{ID: "EA-001", Statement: "The average price of an empty cart is a division by zero.", Findings: []string{leading}}}
	if hidden := idOf(c.Findings, errorHidden); hidden != "" {
		causes = append(causes, schemas.Cause{ID: "EA-002", Statement: "The error is discarded, which is why nobody saw it.", Findings: []string{hidden}})
	}
	return schemas.Draft[schemas.Diagnosis]{
		Summary: "An empty cart makes the shipping fee divide by zero, and checkout turns that into a 500 while throwing the real error away. All three workers agree on the first. Two doubted the second, and its check showed it.",
		Body: schemas.Diagnosis{
			Symptom: brief, Reproduced: len(c.Attachments) > 0, LeadingCause: "EA-001",
			Causes:         causes,
			NextDiagnostic: "Run checkout.sh with no prices and without 2>/dev/null: the shell should name the division.",
		},
		Questions: []schemas.Question{emptyCartQuestion()},
		Next:      schemas.Route{Phase: "implementation-option-selection", Rationale: "The cause is known, and there is more than one way to mend it."},
	}
}
