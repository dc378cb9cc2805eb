package demo

import (
	"os"
	"os/exec"
	"strings"

	"okstra/schemas"
)

const (
	guard = `if [ $# -eq 0 ]; then
	echo "400 cart is empty"
	exit 0
fi

`
	// The first try at stage 2 passes its tests, and leaks the error to the customer. The verifiers catch that.
	leakyCall   = `if body=$(receipt "$@" 2>&1); then`
	leakyAnswer = `echo "$body" >&2
	echo "500 $body"`
	properCall   = `if body=$(receipt "$@"); then`
	properAnswer = `echo "500 internal error"`

	emptyCartCases = `. ./test/expect.sh
expect "two things get a total" "200 total=75" "$(sh checkout.sh 30 40)"
expect "one thing gets a total" "200 total=15" "$(sh checkout.sh 10)"
expect "nothing gets a 400" "400 cart is empty" "$(sh checkout.sh)"
exit "$failed"
`
	errorLogCases = `. ./test/expect.sh
logged() { sh checkout.sh "$@" 2>&1 >/dev/null; }
expect "a good cart logs nothing" "" "$(logged 30 40)"
expect "an empty cart logs nothing" "" "$(logged)"
expect "a bad price is logged" "?*" "$(logged 4.99)"
exit "$failed"
`
	discreetCase = `expect "the customer is not shown the cause" "500 internal error" "$(sh checkout.sh 4.99 2>/dev/null)"
`
)

func implement(c call) (any, error) {
	switch c.Step {
	case schemas.StepExecute:
		return execute(c)
	case schemas.StepVerify:
		return verify(c), nil
	default:
		summary := "The stage does what the plan says, and its tests pass when okstra runs them."
		if len(c.Findings) > 0 {
			summary = "The tests pass, but the response now shows the shell's error to the customer."
		}
		return routine(c, [3][]schemas.Claim{}, schemas.Draft[schemas.StageNotes]{Summary: summary})
	}
}

func execute(c call) (any, error) {
	switch {
	case c.Stage.Number == 1:
		return c.build("fix: refuse an empty cart", emptyCartTest, emptyCartCases, silence, guard+silence)
	case c.Fix == nil:
		return c.build("feat: log the cause of a 500", errorLogTest, errorLogCases, silence, leakyCall, properAnswer, leakyAnswer)
	default:
		cases := strings.Replace(errorLogCases, "exit ", discreetCase+"exit ", 1)
		return c.build("fix: keep the cause of a 500 out of the response", errorLogTest, cases, leakyCall, properCall, leakyAnswer, properAnswer)
	}
}

// build really writes the test and edits checkout.sh, given as pairs of old and new text. It leaves the commit to the lead.
func (c call) build(message, test, cases string, edits ...string) (any, error) {
	return c.buildIn("checkout.sh", message, test, cases, edits...)
}

func (c call) buildIn(file, message, test, cases string, edits ...string) (any, error) {
	c.say("read  "+file, "edit  "+test)
	if err := os.WriteFile(test, []byte(cases), 0o644); err != nil {
		return nil, err
	}
	c.check(test)
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	c.say("edit  " + file)
	if edited := string(source); !strings.Contains(edited, edits[1]) { // an attempt that was cut short may have got this far
		if err := os.WriteFile(file, []byte(strings.NewReplacer(edits...).Replace(edited)), 0o644); err != nil {
			return nil, err
		}
	}
	return schemas.Execution{
		Summary: "Test first, as planned.", CommitMessage: message, Checks: []schemas.ClaimedCheck{c.check(test)},
		Conventions: "POSIX sh, with one script in tests/ for each behaviour.", Covered: []string{file, test},
		Confirmed: schemas.Confirmations{
			Length: file + " is under 50 lines in all", Names: "no name is new", Comments: "none was needed", Tests: "ran sh " + test, Litter: "two files changed",
		},
	}, nil
}

func (c call) check(test string) schemas.ClaimedCheck {
	check := schemas.ClaimedCheck{Command: "sh " + test, Result: schemas.Pass}
	c.say("run   " + check.Command)
	cmd := exec.Command("sh", test)
	cmd.Stdout, cmd.Stderr = c.out, c.out
	if cmd.Run() != nil {
		check.Result = schemas.Fail
	}
	return check
}

func verify(c call) schemas.StageReview {
	c.say("read  the diff, and okstra's own checks")
	if source, _ := os.ReadFile("checkout.sh"); c.seat < 2 && strings.Contains(string(source), leakyCall) {
		return schemas.StageReview{Verdict: schemas.Fail, Analysis: c.raise(claim(schemas.Major, "The response shows the shell's error to the customer",
			"R-002 wants the cause logged and not shown, and no test looks at the response.", "checkout.sh", `echo "500 $body"`))}
	}
	return schemas.StageReview{Verdict: schemas.Pass, Analysis: c.raise()}
}

func accept(c call) (any, error) {
	if c.Step != schemas.StepAnalyse {
		return routine(c, [3][]schemas.Claim{}, schemas.Draft[schemas.AcceptanceNotes]{
			Summary: "Both requirements are met, and all tests pass on the merged stages.",
			Next:    schemas.Route{Phase: "release-handoff", Rationale: "Nothing blocks a release."},
		})
	}
	evidence := map[string][]schemas.Citation{
		"R-001": cite("checkout.sh", `echo "400 cart is empty"`),
		"R-002": cite("checkout.sh", properCall),
	}
	acceptance := schemas.Acceptance{Analysis: c.raise()}
	for _, r := range c.Requirements {
		c.say(r.ID + " is met.")
		acceptance.Requirements = append(acceptance.Requirements, schemas.RequirementCheck{ID: r.ID, Status: schemas.Met, Evidence: evidence[r.ID]})
	}
	return acceptance, nil
}
