package demo

import (
	"slices"
	"strings"

	"okstra/schemas"
)

func compare(c call) (any, error) {
	refuse := claim(schemas.Major, "Refuse an empty cart at the door, and log real errors",
		"checkout.sh answers 400 before it computes anything, and sends errors to stderr.", "checkout.sh", silence)
	zero := claim(schemas.Major, "Give an empty cart an average of 0",
		"cart_average returns 0 when it has no prices, so the checkout goes through.", "lib/cart.sh", division)
	return routine(c, [3][]schemas.Claim{{refuse}, {refuse}, {zero}}, schemas.Draft[schemas.Comparison]{
		Summary: "Both directions end the 500. Refusing the cart also keeps empty orders out, and shows the next error.",
		Next:    schemas.Route{Phase: "implementation-planning", Rationale: "Either direction can be planned as it is."},
		Body: schemas.Comparison{Candidates: slices.DeleteFunc([]schemas.Assessment{
			{
				Finding: idOf(c.Findings, refuse.Title), Covers: []string{"R-001"},
				Benefit: "No empty order can get through.", Cost: "Callers see a new status, 400.",
				Scores: schemas.Scores{Correctness: 5, Fit: 5, Simplicity: 4, Testability: 5, Reversibility: 5},
			},
			{
				Finding: idOf(c.Findings, zero.Title), Covers: []string{"R-001"},
				Benefit: "One line changes.", Cost: "An empty cart pays 5 for shipping.",
				Scores: schemas.Scores{Correctness: 3, Fit: 3, Simplicity: 5, Testability: 4, Reversibility: 5},
			},
		}, func(a schemas.Assessment) bool { return a.Finding == "" })}, // its worker was stopped
	})
}

func plan(c call) (any, error) {
	if c.Step == schemas.StepPlanVote {
		return planVote(c), nil
	}
	door := claim(schemas.Major, "The check for an empty cart belongs before receipt is called",
		"Everything after that line assumes at least one price.", "checkout.sh", silence)
	harness := claim(schemas.Minor, "test.sh picks up any test/*_test.sh", "A new test file needs no wiring.", "test.sh", "for file in test/*_test.sh; do")
	return routine(c, [3][]schemas.Claim{{door}, {door}, {harness}}, schemas.Draft[schemas.Plan]{
		Summary: "Two small stages, each test first: refuse an empty cart, then stop hiding errors.",
		Next:    schemas.Route{Phase: "implementation", Rationale: "Stage 1 depends on nothing."},
		Body:    thePlan(),
	})
}

// One planner dissents on the rollback, so that the plan has something to show besides agreement.
func planVote(c call) schemas.PlanBallot {
	c.say("read  checkout.sh", "read  test.sh", "The paths exist, and the commands run as written.")
	var ballot schemas.PlanBallot
	for _, item := range c.Items {
		vote := schemas.PlanOpinion{ID: item.ID, Verdict: schemas.Agree, Reason: "It matches the code that it names."}
		if c.seat == 2 && strings.HasPrefix(item.ID, "P-Rb") {
			vote.Verdict, vote.Kind, vote.Fixability = schemas.Disagree, schemas.ObjectionUnobservable, schemas.PlannerFixable
			vote.Reason = "Nothing says how to tell that the revert worked."
			c.say(item.ID + " DISAGREE: " + vote.Reason)
		}
		ballot.Votes = append(ballot.Votes, vote)
	}
	return ballot
}

const (
	emptyCartTest = "test/empty_cart_test.sh"
	errorLogTest  = "test/error_log_test.sh"
)

func thePlan() schemas.Plan {
	return schemas.Plan{
		Direction: "Refuse an empty cart in checkout.sh before anything is computed, and let real errors reach stderr.",
		Files: []schemas.PlanFile{
			{Path: "checkout.sh", Action: schemas.FileModify, Summary: "Answer 400 for an empty cart, and stop discarding errors."},
			{Path: emptyCartTest, Action: schemas.FileCreate, Summary: "Tests for carts of none, one and two things."},
			{Path: errorLogTest, Action: schemas.FileCreate, Summary: "Tests that a failure leaves its cause on stderr."},
		},
		TestSeams:         []string{"checkout.sh's stdout and stderr, for given prices"},
		NoVariationReason: "There is one checkout, with one caller.",
		Risks:             []string{"A caller that takes anything but 200 for a 500 will not tell the two apart."},
		Dependencies:      []string{"Stage 2 waits for stage 1: an empty cart must be refused before errors are logged, or each would log one."},
		Validation:        []string{"sh test.sh"},
		Rollback:          []string{"Revert stage 2, then stage 1."},
		Glossary:          []schemas.Term{{Term: "empty cart", Meaning: "A checkout request with no prices."}},
		Requirements: []schemas.Coverage{
			{ID: "R-001", Statement: "An empty cart is refused with a 400.", Stage: 1, Step: 2},
			{ID: "R-002", Statement: "The cause of a 500 is logged, and not shown to the customer.", Stage: 2, Step: 2},
		},
		Stages: []schemas.Stage{
			stage(1, "Refuse an empty cart", emptyCartTest, "An empty cart gets a 400, and other carts are priced as before.",
				schemas.TestCases{Success: "two things get a total", Boundary: "one thing gets a total", Failure: "nothing gets a 400"}),
			stage(2, "Log the cause of a 500", errorLogTest, "A failure leaves its cause on stderr, and the response does not change.",
				schemas.TestCases{Success: "a good cart logs nothing", Boundary: "an empty cart logs nothing", Failure: "a bad price is logged"}, 1),
		},
	}
}

func stage(number int, title, test, contract string, cases schemas.TestCases, after ...int) schemas.Stage {
	return schemas.Stage{
		Number: number, Title: title, DependsOn: after, Exemption: schemas.ExemptNone, ExitContract: contract,
		Validation:  []string{"sh " + test},
		Conformance: schemas.Conformance{Exemption: "The tests already run checkout.sh from the outside."},
		Steps: []schemas.PlanStep{
			{Kind: schemas.StepRed, Action: "write " + test, Files: []string{test}, Command: "sh " + test, Outcome: "FAIL", Cases: cases},
			{Kind: schemas.StepGreen, Action: strings.ToLower(title), Files: []string{"checkout.sh"}, Command: "sh " + test, Outcome: "PASS"},
		},
	}
}
