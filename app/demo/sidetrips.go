package demo

import (
	"os/exec"
	"strings"

	"okstra/schemas"
)

// These scenes are tasks of their own, on the sample as it is before the fix.

func pricing() schemas.Claim {
	return claim(schemas.Major, "receipt is the one place where the amount is put together",
		"It adds the shipping fee to the cart's total.", "checkout.sh", `echo "total=$(($(cart_total "$@") + shipping))"`)
}

func freeShipping() schemas.Claim {
	return claim(schemas.Major, "Shipping is free from an average price of 50, and 5 below that",
		"The rule looks at the average, not the total.", "lib/shipping.sh", `if [ "$average" -ge 50 ]; then echo 0; else echo 5; fi`)
}

func pinned() schemas.Claim {
	return claim(schemas.Minor, "A cart of 30 and 40 is tested to pay shipping",
		"Its total is over 50 and its average is not.", "test/checkout_test.sh", `expect "cheap things pay shipping"`)
}

func oneEach() [3][]schemas.Claim {
	return [3][]schemas.Claim{{pricing()}, {freeShipping()}, {pinned()}}
}

func (c call) point(name string, basis schemas.Claim) []schemas.SurveyPoint {
	return []schemas.SurveyPoint{{Name: name, Statement: basis.Title + ".", Findings: c.ids(basis)}}
}

var done = schemas.Route{Phase: schemas.Done}

func mapProject(c call) (any, error) {
	return routine(c, oneEach(), schemas.Draft[schemas.ProjectMap]{
		Summary: "One shell script prices a cart, with two small libraries behind it.", Next: done,
		Body: schemas.ProjectMap{
			EntryPoints: c.point("checkout.sh", pricing()), Components: c.point("test/", pinned()), Features: c.point("Free shipping", freeShipping()),
		},
	})
}

func traceFeature(c call) (any, error) {
	return routine(c, oneEach(), schemas.Draft[schemas.FeatureTrace]{
		Summary: "Free shipping hangs on the cart's average price, and keeps no state.", Next: done,
		Body: schemas.FeatureTrace{Flow: c.point("receipt", pricing()), Rules: c.point("Threshold", freeShipping()), Tests: c.point("Cheap things", pinned())},
	})
}

func weighChange(c call) (any, error) {
	return routine(c, oneEach(), schemas.Draft[schemas.ChangeImpact]{
		Summary: "One function changes, and one test would have to change with it.", Next: done,
		Body: schemas.ChangeImpact{Touches: c.point("shipping_fee", freeShipping()), MustStay: c.point("receipt", pricing()), Constraints: c.point("Test", pinned())},
	})
}

func discover(c call) (any, error) {
	empty := claim(schemas.Critical, "An empty cart is the odd cart that fails", "Its average price is a division by zero.", "lib/cart.sh", division)
	return routine(c, [3][]schemas.Claim{{empty}, {empty}, {pinned()}}, schemas.Draft[schemas.RequestAnalysis]{
		Summary: "Of the odd carts, an empty one makes the checkout fail. The brief does not say what should happen instead.",
		Body: schemas.RequestAnalysis{
			Kind: schemas.RequestBug, MissingEvidence: []string{"Whether the reporter has met any other odd cart."},
			Requirements: []schemas.StatedRequirement{{ID: "R-001", Statement: "An empty cart is no server error.", Source: "the brief", Findings: c.ids(empty)}},
		},
		Questions: []schemas.Question{emptyCartQuestion()},
		Next:      schemas.Route{Phase: "implementation-option-selection", Rationale: "What is wanted is clear, and there is more than one way to get it."},
	})
}

func improve(c call) (any, error) {
	candidates := []schemas.Improvement{
		{Lens: "correctness", Effort: "small", Next: schemas.StartWithDiagnosis, Claim: claim(schemas.Critical, dividesByZero, "The checkout answers 500.", "lib/cart.sh", division)},
		{Lens: "correctness", Effort: "medium", Next: schemas.StartWithRequirements,
			Claim: claim(schemas.Major, "Prices with cents cannot be added up", "Shell arithmetic knows only whole numbers.", "lib/cart.sh", "total=$((total + price))")},
		{Lens: "reliability", Effort: "small", Next: schemas.StartWithPlanning, Claim: claim(schemas.Minor, errorHidden, "A failure leaves no trace.", "checkout.sh", silence)},
	}
	if c.Step == schemas.StepAnalyse {
		c.raise(candidates[c.seat].Claim)
		return schemas.ImprovementScan{Findings: candidates[c.seat : c.seat+1]}, nil
	}
	return routine(c, [3][]schemas.Claim{}, schemas.Draft[schemas.ImprovementRanking]{
		Summary: "Three things are worth mending, and the empty cart comes first.", Next: done,
		Body: schemas.ImprovementRanking{Ranking: c.ids(candidates[0].Claim, candidates[1].Claim, candidates[2].Claim)},
	})
}

func experiment(c call) (any, error) {
	if c.Step != schemas.StepAnalyse {
		return routine(c, [3][]schemas.Claim{}, schemas.Draft[schemas.TrialReading]{
			Summary: "A division by zero does abort the shell, in every worker's experiment.",
			Body:    schemas.TrialReading{Implications: []string{"A guard has to come before the division; nothing after it runs."}},
		})
	}
	const script = "echo $((1 / 0)); echo survived"
	trial := schemas.Experiment{Fact: "TV-001", Command: "sh -c '" + script + "'", Result: schemas.FactSupported}
	c.say("run   " + trial.Command)
	output, err := exec.Command("sh", "-c", script).CombinedOutput()
	if trial.Output = strings.TrimSpace(string(output)); err == nil {
		trial.Result = schemas.FactRefuted
	}
	c.say(trial.Output)
	return schemas.Trials{Analysis: c.raise(), Experiments: []schemas.Experiment{trial}}, nil
}
