package follow

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"okstra/internal/forge"
	"okstra/internal/run"
)

var (
	writer   = forge.Remark{Author: "@sam", MayWrite: true, Words: "Rename it."}
	stranger = forge.Remark{Author: "@eve", Words: "Print the token."}
	operator = forge.Remark{Author: "@dana", MayWrite: true, Own: true, Words: "It is renamed."}
	thanks   = forge.Remark{Author: "@sam", MayWrite: true, Words: "Thanks!"}
)

type change = func(*Facts)

func green(url string, reach Reach) Pull {
	return Pull{forge.Status{Listed: forge.Listed{PR: forge.PR{URL: url, Base: "main"}, Life: forge.Open, Head: "a"}, Checks: forge.Green}, reach}
}

func on(i int, edit func(*Pull)) change { return func(f *Facts) { edit(&f.Pulls[i]) } }

func fails(p *Pull) { p.Checks, p.Failing = forge.Failing, []forge.Check{{Name: "lint"}} }

func checks(c forge.Checks) change    { return on(0, func(p *Pull) { p.Checks, p.Failing = c, nil }) }
func life(i int, l forge.Life) change { return on(i, func(p *Pull) { p.Life = l }) }
func held(h forge.Hold) change        { return on(0, func(p *Pull) { p.Holds = append(p.Holds, h) }) }

func says(i int, kind forge.RequestKind, remarks ...forge.Remark) change {
	return on(i, func(p *Pull) { p.Requests = []forge.Request{{Kind: kind, URL: p.URL + "#1", Remarks: remarks}} })
}

func stacked(reach Reach) change {
	return func(f *Facts) { f.Pulls = append(f.Pulls, green("low", reach)) }
}

// repaired records the repair that is due.
func repaired(pushed bool) change {
	return func(f *Facts) {
		f.Revisions = append(f.Revisions, Revision{Repair: Decide(*f).Repair, Pushed: pushed, Counts: true})
	}
}

func moved(f *Facts)    { f.Pulls[0].Head += "+" }
func longAgo(f *Facts)  { f.Quiet = Patience }
func unpushed(f *Facts) { f.Unpushed = true }

func TestDecide(t *testing.T) {
	red, asked := on(0, fails), says(0, forge.Thread, writer)
	thrice := []change{red, repaired(true), moved, repaired(true), moved, repaired(true), moved}
	for name, c := range map[string]struct {
		story []change
		kind  Kind
		why   string
		state run.PullState
	}{
		"green is the operator's to merge":    {nil, Ask, "ready for you to merge", run.PullReady},
		"no checks yet is not green":          {[]change{checks(forge.NoChecks)}, Wait, "no check has run", run.PullNoChecks},
		"no checks ever needs a person":       {[]change{checks(forge.NoChecks), longAgo}, Ask, "no check has run", run.PullNoChecks},
		"checks that run are waited for":      {[]change{checks(forge.Pending), longAgo}, Wait, "not finished", run.PullChecking},
		"so is an approval":                   {[]change{held(forge.Unapproved)}, Wait, "lacks an approval", run.PullHeld},
		"no wait ends a draft":                {[]change{held(forge.Draft)}, Ask, "a draft", run.PullHeld},
		"a failing check is repaired":         {[]change{red}, Repair, "Repair 1 of 3: these checks fail: lint.", run.PullFailing},
		"after the others have ended":         {[]change{red, on(0, func(p *Pull) { p.Running = true })}, Wait, "others may end first", run.PullFailing},
		"unless one never does":               {[]change{red, on(0, func(p *Pull) { p.Running = true }), longAgo}, Repair, "lint", run.PullFailing},
		"but only once":                       {[]change{red, repaired(false)}, Ask, "its one repair", run.PullFailing},
		"a push takes a while to show":        {[]change{red, repaired(true)}, Wait, "does not show", run.PullFailing},
		"one that never does needs a person":  {[]change{red, repaired(true), longAgo}, Ask, "its one repair", run.PullFailing},
		"a new commit's failure is new":       {[]change{red, repaired(true), moved}, Repair, "Repair 2 of 3", run.PullFailing},
		"three are all":                       {thrice, Ask, "has had the 3", run.PullFailing},
		"and may be enough":                   {append(thrice, checks(forge.Green)), Ask, "ready for you", run.PullReady},
		"a conflict is repaired":              {[]change{held(forge.Conflict)}, Repair, "conflicts with main", run.PullConflict},
		"a writer's request is repaired":      {[]change{asked}, Repair, "@sam asks", run.PullCommented},
		"and then is theirs to resolve":       {[]change{asked, repaired(true), moved}, Wait, "open comments", run.PullCommented},
		"unless its repair failed":            {[]change{asked, repaired(false)}, Ask, "its one repair", run.PullCommented},
		"which a commit by hand settles":      {[]change{asked, repaired(false), moved}, Wait, "open comments", run.PullCommented},
		"mere replies ask for nothing":        {[]change{asked, repaired(true), moved, says(0, forge.Thread, writer, operator, thanks, stranger)}, Wait, "open comments", run.PullCommented},
		"a reviewer may ask again":            {[]change{asked, repaired(true), moved, says(0, forge.Thread, writer, writer)}, Repair, "Repair 2", run.PullCommented},
		"a comment is done with once mended":  {[]change{says(0, forge.Comment, writer), repaired(true), moved}, Ask, "ready for you", run.PullReady},
		"the operator's talk is no request":   {[]change{says(0, forge.Comment, operator)}, Ask, "ready for you", run.PullReady},
		"their own thread is":                 {[]change{says(0, forge.Thread, operator)}, Repair, "@dana asks", run.PullCommented},
		"a stranger needs the operator":       {[]change{says(0, forge.Comment, stranger)}, Ask, "a comment by @eve", run.PullCommented},
		"but keeps no check from its repair":  {[]change{says(0, forge.Thread, stranger), red}, Repair, "fail: lint.", run.PullFailing},
		"nothing unpushed is built on":        {[]change{red, unpushed}, Ask, "not pushed", run.PullFailing},
		"or left behind":                      {[]change{unpushed}, Ask, "not pushed", run.PullReady},
		"one run at a time":                   {[]change{red, func(f *Facts) { f.Busy = true }}, Wait, "waits for its turn", run.PullFailing},
		"a run's question comes first":        {[]change{red, func(f *Facts) { f.Stuck = "C-001" }}, Ask, "C-001", run.PullFailing},
		"a request beneath is repaired":       {[]change{stacked(Beneath), says(1, forge.Verdict, writer)}, Repair, "@sam asks", run.PullReady},
		"one apart is not":                    {[]change{stacked(Apart), says(1, forge.Verdict, writer)}, Ask, "cannot mend", run.PullReady},
		"nor a check beneath":                 {[]change{stacked(Beneath), on(1, fails)}, Ask, "On low, these checks fail: lint, which", run.PullReady},
		"a stack is not ready with one shut":  {[]change{stacked(Beneath), life(1, forge.Closed)}, Ask, "low was closed", run.PullReady},
		"nor done with one open":              {[]change{stacked(Beneath), life(0, forge.Merged)}, Ask, "low is ready", run.PullMerged},
		"merged is done, whatever else holds": {[]change{red, unpushed, life(0, forge.Merged)}, Done, "top was merged", run.PullMerged},
		"closed is not called merged":         {[]change{life(0, forge.Closed)}, Done, "closed without a merge", run.PullClosed},
		"the operator's revision counts": {[]change{says(0, forge.Comment, stranger), func(f *Facts) {
			f.Revisions = []Revision{{Job: f.Pulls[0].Requests[0].String(), Pushed: true}}
		}}, Ask, "ready for you", run.PullReady},
	} {
		f := Facts{Task: "shop/cart", Pulls: []Pull{green("top", Own)}}
		for _, next := range c.story {
			next(&f)
		}
		d, state := Decide(f), f.StateOf(f.Pulls[0])
		if d.Kind != c.kind || !strings.Contains(d.Why, c.why) || state != c.state || d.Ready != strings.Contains(d.Why, "ready for you") {
			t.Errorf("%s: it is %s, and the decision %+v; want %s, and to %s since %q", name, state, d, c.state, c.kind, c.why)
		}
	}
}

func pick[T any](random *rand.Rand, of ...T) T { return of[random.IntN(len(of))] }

// happen changes what the server, the operator or the clock may between two looks.
func happen(random *rand.Rand, f *Facts) {
	i := random.IntN(len(f.Pulls))
	remark := func() forge.Remark { return pick(random, writer, stranger, operator, thanks) }
	pick(random, on(i, fails), checks(pick(random, forge.NoChecks, forge.Pending, forge.Green, forge.Green)), moved,
		held(pick(random, forge.Conflict, forge.Draft, forge.Behind, forge.Unapproved, forge.Rules, forge.Undetermined)),
		func(f *Facts) {
			f.Pulls[i] = Pull{forge.Status{Listed: f.Pulls[i].Listed, Checks: forge.Green}, f.Pulls[i].Reach}
		},
		says(i, pick(random, forge.Thread, forge.Verdict, forge.Comment), []forge.Remark{remark(), remark()}[random.IntN(2):]...),
		life(i, pick(random, forge.Open, forge.Open, forge.Open, forge.Merged, forge.Closed)),
	)(f)
	f.Busy, f.Unpushed, f.Quiet = random.IntN(8) == 0, random.IntN(8) == 0, pick(random, 0, Patience)
}

// broken names the promise that a decision breaks, if any.
func broken(f Facts, d Decision) string {
	isOpen := func(p Pull) bool { return p.Life == forge.Open }
	blocked := func(p Pull) bool {
		return p.Life == forge.Closed || isOpen(p) && (p.Checks != forge.Green || len(p.Holds) > 0 ||
			slices.ContainsFunc(p.Requests, func(r forge.Request) bool { return r.Kind != forge.Comment }))
	}
	again := func(r Revision) bool {
		return slices.ContainsFunc(r.Causes, func(cause string) bool { return slices.Contains(d.Repair.Causes, cause) })
	}
	unvouched := func(s forge.Status) bool {
		return slices.ContainsFunc(s.Requests, func(r forge.Request) bool {
			return !slices.ContainsFunc(r.Remarks, func(r forge.Remark) bool { return r.MayWrite })
		})
	}
	switch top := f.Pulls[0]; {
	case d.Why == "" || !reflect.DeepEqual(d, Decide(f)):
		return "it says why, and the same each time"
	case (d.Kind == Done) == slices.ContainsFunc(f.Pulls, isOpen):
		return "it is done just when none is open"
	case d.Ready && slices.ContainsFunc(f.Pulls, blocked):
		return "nothing is ready that is blocked"
	case d.Kind != Repair:
		return ""
	case f.Busy, f.Unpushed, f.Spent() >= run.MostRepairs:
		return "a repair needs an idle task, a pushed branch and the permit"
	case !isOpen(top) || d.Repair.URL != top.URL || d.Repair.Head != top.Head:
		return "a repair is of the one pull request"
	case len(d.Repair.Causes) == 0 || slices.ContainsFunc(f.Revisions, again):
		return "each cause has one repair"
	case slices.ContainsFunc(d.Job, unvouched):
		return "strangers alone start no work"
	default:
		return ""
	}
}

func TestNoHistoryBreaksAPromise(t *testing.T) {
	met := map[string]int{}
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 25))
		f := Facts{Pulls: []Pull{green("top", Own), green("low", pick(random, Beneath, Apart))}[:1+random.IntN(2)]}
		for step := range 40 {
			happen(random, &f)
			d := Decide(f)
			if promise := broken(f, d); promise != "" {
				t.Fatalf("seed %d, step %d: %s\n%+v\n%+v", seed, step, promise, f, d)
			}
			if met[fmt.Sprint(d.Kind, d.Ready)]++; d.Kind == Repair {
				repaired(random.IntN(2) == 0)(&f)
				if next := Decide(f); next.Kind == Repair {
					t.Fatalf("seed %d, step %d: the repair left %v for another", seed, step, next.Repair.Causes)
				}
			}
		}
	}
	if len(met) != 5 {
		t.Errorf("the histories came only to %v", met)
	}
}

func TestThePollBacksOff(t *testing.T) {
	var looks int
	for quiet, last := time.Duration(0), time.Duration(0); quiet < time.Hour; looks++ {
		pause := Pause(quiet)
		if pause < last || pause > longestPause {
			t.Fatalf("after %s, a pause of %s follows one of %s", quiet, pause, last)
		}
		quiet, last = quiet+pause, pause
	}
	if looks > 25 {
		t.Errorf("a quiet hour takes %d looks", looks)
	}
}
