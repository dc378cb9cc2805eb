package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/list"
	"okstra/internal/report/ask"
	"okstra/internal/report/translate"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

// A line appears about as often as a real worker's would, each worker a little slower than the one before.
const (
	pace     = 550 * time.Millisecond
	paceStep = 150 * time.Millisecond
)

// A call is one dispatch, as a scripted worker sees it.
type call struct {
	input
	// seat is 0, 1 or 2, for scripted-a, -b or -c.
	seat  int
	out   io.Writer
	delay time.Duration
}

type input struct {
	TaskType    string
	Step        schemas.Step
	Items, Own  []item
	Findings    []item
	Attachments []struct{ Title, Text string }
	// Stage and Fix are set for an executor and its verifiers, Requirements for an acceptance.
	Stage        schemas.Stage
	Fix          *struct{}
	Requirements []item
	Passages     []translate.Passage
}

type item struct{ ID, Title string }

// Work answers one dispatch through the `command` provider protocol.
func Work(prompt io.Reader, out io.Writer, fast bool) error {
	if _, err := io.Copy(io.Discard, prompt); err != nil {
		return err
	}
	in, err := disk.ReadJSON[input](os.Getenv("OKSTRA_INPUT"))
	if err != nil {
		return err
	}
	id := os.Getenv("OKSTRA_WORKER")
	c := call{input: in, out: out, seat: max(slices.IndexFunc(workers, func(name string) bool { return strings.HasPrefix(id, name) }), 0)}
	if !fast {
		c.delay = pace + time.Duration(c.seat)*paceStep
	}
	play := scenes[in.TaskType].play
	switch in.Step {
	case ask.Step:
		play = reply
	case translate.Step:
		play = mark
	default:
	}
	if play == nil {
		return fmt.Errorf("the demo has no script for %s", in.TaskType)
	}
	fmt.Fprintln(out, "(scripted)")
	answer, err := play(c)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(answer)
}

func reply(c call) (any, error) {
	c.say("read  the report")
	return ask.Answer{
		Summary:  "This worker is scripted, so it says the same to every question. A real one reads the report and the code, and cites lines such as this one.",
		Evidence: cite("lib/shipping.sh", firstLine("lib/shipping.sh")),
	}, nil
}

// mark stands in for a translator, and says so in each passage.
func mark(c call) (any, error) {
	c.say("read  the report")
	var answer translate.Answer
	for _, p := range c.Passages {
		answer.Passages = append(answer.Passages, translate.Translated{ID: p.ID, Text: "(scripted, not translated) " + p.Text})
	}
	return answer, nil
}

func firstLine(path string) string {
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return line
}

func (c call) say(lines ...string) {
	for _, line := range lines {
		time.Sleep(c.delay)
		fmt.Fprintln(c.out, line)
	}
}

// A stand is a scripted vote on the finding with some title.
type stand struct {
	verdict schemas.Verdict
	reason  string
	// sameAs is the title of the finding that says the same, for the voter that wrote that one.
	sameAs  string
	against []schemas.Citation
}

// vote gives each item its stand, and agrees with an item that has none.
func (c call) vote(stands map[string]stand) schemas.Ballot {
	ballot := schemas.Ballot{Votes: []schemas.Opinion{}}
	for _, asked := range c.Items {
		s, ok := stands[asked.Title]
		if !ok {
			s = stand{verdict: schemas.Agree, reason: "I opened the cited lines, and they say so.", sameAs: asked.Title}
		}
		opinion := schemas.Opinion{ID: asked.ID, Verdict: s.verdict, Reason: s.reason, SameAs: idOf(c.Own, s.sameAs), CounterEvidence: s.against}
		c.say(fmt.Sprintf("%s %s: %s", asked.ID, s.verdict, s.reason))
		ballot.Votes = append(ballot.Votes, opinion)
	}
	return ballot
}

// routine plays the usual run: the worker in each seat raises its claims, all agree, and the writer drafts.
func routine[Body any](c call, claims [3][]schemas.Claim, draft schemas.Draft[Body]) (any, error) {
	switch c.Step {
	case schemas.StepVote:
		return c.vote(nil), nil
	case schemas.StepReport:
		c.say("read  the findings and their votes", draft.Summary)
		return draft, nil
	default:
		return c.raise(claims[c.seat]...), nil
	}
}

func (c call) raise(claims ...schemas.Claim) schemas.Analysis {
	c.say("read  README.md")
	for i, claim := range claims {
		claims[i].ID = strconv.Itoa(i + 1)
		c.say("read  "+claim.Evidence[0].Path, claim.Title)
	}
	return schemas.Analysis{Findings: append([]schemas.Claim{}, claims...)}
}

func claim(severity schemas.Severity, title, detail, path, quote string) schemas.Claim {
	return schemas.Claim{Title: title, Detail: detail, Severity: severity, Evidence: cite(path, quote)}
}

// ids returns the ids that the lead gave to claims.
func (c call) ids(claims ...schemas.Claim) []string {
	return list.Map(claims, func(claim schemas.Claim) string { return idOf(c.Findings, claim.Title) })
}

func idOf(items []item, title string) string {
	for _, i := range items {
		if i.Title == title {
			return i.ID
		}
	}
	return ""
}

// cite cites quote at the line where the worker's tree has it, or at line 1 if it has none.
func cite(path, quote string) []schemas.Citation {
	data, _ := os.ReadFile(path)
	before, _, found := strings.Cut(string(data), quote)
	line := 1
	if found {
		line += strings.Count(before, "\n")
	}
	return []schemas.Citation{{Path: path, Line: line, Quote: quote}}
}
