package handoff

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/report"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
)

// beneath returns the other parts that stages depend on.
func (all parts) beneath(stages []int) parts {
	var needed []int
	for _, p := range all.only(stages) {
		needed = append(needed, p.DependsOn...)
	}
	return all.only(slices.DeleteFunc(needed, func(n int) bool { return slices.Contains(stages, n) }))
}

// next returns the other parts that depend on stages or, if none does, the one that follows them.
func (all parts) next(stages []int) (next parts) {
	among, last := func(n int) bool { return slices.Contains(stages, n) }, 0
	for i, p := range all {
		if among(p.Stage) {
			last = i
		} else if slices.ContainsFunc(p.DependsOn, among) {
			next = append(next, p)
		}
	}
	if next == nil && last+1 < len(all) {
		return all[last+1 : last+2]
	}
	return next
}

// neighbours says, a line each, what stages build on and what comes next. [linked] adds the addresses.
func (all parts) neighbours(stages []int) (lines []string) {
	addresses := all.addresses(nil)
	say := func(how string, others parts, none string) {
		for _, p := range others {
			lines = append(lines, strings.TrimPrefix(linked(fmt.Sprintf("- %s stage %d: %s", how, p.Stage, report.Remark(text.Line(p.Title))), addresses), "- "))
		}
		if len(others) == 0 {
			lines = append(lines, none)
		}
	}
	say("Builds on", all.beneath(stages), "Builds on no other stage.")
	say("Next comes", all.next(stages), "No stage comes after it.")
	return lines
}

// addresses returns where each stage's pull request is, with pushes being the newest.
func (all parts) addresses(pushes []ledger.Push) map[int]string {
	addresses := map[int]string{}
	for _, p := range all {
		addresses[p.Stage] = p.Pushed.PR
	}
	for _, push := range pushes {
		for _, n := range push.Stages {
			addresses[n] = push.PR
		}
	}
	return addresses
}

var neighbourLine = text.Pattern(`(?m)^(- (?:Builds on|Next comes) stage (\d+)\b.*?)(?: \(https?://\S+/pull/\d+\))?(\r?)$`)

// linked ends each line of body that names a neighbour with the address of its pull request. The rest stays as it is.
func linked(body string, addresses map[int]string) string {
	return neighbourLine().ReplaceAllStringFunc(body, func(line string) string {
		m := neighbourLine().FindStringSubmatch(line)
		if n, _ := strconv.Atoi(m[2]); addresses[n] != "" {
			return fmt.Sprintf("%s (%s)%s", m[1], addresses[n], m[3])
		}
		return line
	})
}

// link gives the addresses of new pull requests to those that name them, of this run and of earlier ones.
func (h handoff) link(ctx context.Context, p *publish.Publisher, pushes []ledger.Push) error {
	addresses := h.parts.addresses(pushes)
	isNew := func(other part) bool { return addresses[other.Stage] != other.Pushed.PR }
	var done []string
	for _, part := range h.parts {
		address := addresses[part.Stage]
		if address == "" || slices.Contains(done, address) {
			continue
		}
		done = append(done, address)
		stages := slices.DeleteFunc(h.parts.numbers(), func(n int) bool { return addresses[n] != address })
		named := h.parts.next(stages)
		if !isNew(part) { // a new one was opened with the links to what it builds on
			named = slices.Concat(named, h.parts.beneath(stages))
		}
		pushedNow := slices.ContainsFunc(pushes, func(push ledger.Push) bool { return push.PR == address })
		if len(named) == 0 || (!pushedNow && !slices.ContainsFunc(named, isNew)) {
			continue
		}
		if err := p.Link(ctx, partName(stages), address, func(body string) string { return linked(body, addresses) }); err != nil {
			return err
		}
	}
	return nil
}

// partName names stages in a branch or a key: "stage-2", "stages-1-3".
func partName(stages []int) string {
	return strings.NewReplacer(", ", "-", " ", "-").Replace(ledger.Name(stages...))
}
