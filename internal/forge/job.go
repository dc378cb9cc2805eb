package forge

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/list"
	"okstra/internal/text"
)

// What a prompt can spare, in bytes. Checks may take half, so that neither they nor the comments push the other out.
const (
	longestJob     = 64 << 10
	longestRequest = 12 << 10
	longestLog     = 4 << 10
	longestLabel   = 300
	mostLogs       = 5
)

// Job words for a worker the failing checks, with their logs, and the requests of pull requests, the lowest of a stack first.
// Unread is why it lacks a log, if trying again may get that.
func Job(ctx context.Context, dir string, pulls []Status) (job string, unread error) {
	job = "Address what is open on the pull request."
	if len(pulls) > 1 {
		job += "\nIt is the top of a stack, and this branch holds the work of them all."
	}
	var left, logs int
	add := func(room int, words string) {
		if len(job)+len(words) > room {
			left++
		} else {
			job += "\n\n" + words
		}
	}
	for _, s := range pulls {
		at, _ := ParsePRAddress(s.URL) // without one, no log is read
		cancelled := list.Where(s.Failing, func(c Check) bool { return c.Cancelled })
		for _, c := range slices.Concat(list.Where(s.Failing, func(c Check) bool { return !c.Cancelled }), cancelled) {
			words := c.describe(s.Number)
			if c.job != "" && logs < mostLogs {
				logs++
				if log, err := at.at(dir).log(ctx, c); err != nil || strings.TrimSpace(log) == "" {
					if words += "\nIts log could not be read."; MayPass(err) {
						unread = err
					}
				} else {
					words += "\nFrom its log:\n" + brief.Quote(log)
				}
			}
			add(longestJob/2, words)
		}
	}
	// What strangers write must not push out those who may write.
	for _, trusted := range []bool{true, false} {
		for _, s := range pulls {
			for _, r := range s.Requests {
				if slices.ContainsFunc(r.Remarks, func(r Remark) bool { return r.MayWrite }) == trusted {
					add(longestJob, r.String())
				}
			}
		}
	}
	if left > 0 {
		job += fmt.Sprintf("\n\n(Checks and comments that did not fit here: %d.)", left)
	}
	return job, unread
}

func label(words string) string { return brief.Defused(text.Head(text.Line(words), longestLabel)) }

// Names lists the first few of checks, for a line on the screen.
func Names(checks []Check) string {
	return text.Head(strings.Join(list.Map(checks, func(c Check) string { return text.Line(c.Name) }), ", "), longestLabel)
}

func (c Check) describe(number int) string {
	how := "fails"
	if c.Cancelled {
		how = "was cancelled, or ran out of time"
	}
	return strings.TrimSpace(fmt.Sprintf("## On pull request %d, the check %s %s\n%s %s", number, label(c.Name), how, label(c.Says), label(c.URL)))
}

// String words the request for a worker. A long thread keeps its first comment, and its last ones.
func (r Request) String() string {
	heading := "A comment"
	switch {
	case r.Kind == Verdict:
		heading = "A review asks for changes"
	case r.Kind == Thread && r.Path == "":
		heading = "Unresolved"
	case r.Kind == Thread && r.Line == 0:
		heading = "Unresolved, on " + label(r.Path)
	case r.Kind == Thread:
		heading = "Unresolved, on " + label(r.Path) + ":" + strconv.Itoa(r.Line)
	}
	if r.URL != "" {
		heading += " (" + label(r.URL) + ")"
	}
	parts := list.Map(r.Remarks, Remark.String)
	var dropped int
	for ; len(parts) > 2 && len(strings.Join(parts, "")) > longestRequest; dropped++ {
		parts = slices.Delete(parts, 1, 2)
	}
	if dropped > 0 {
		parts = slices.Insert(parts, 1, fmt.Sprintf("(Replies that are left out here: %d.)", dropped))
	}
	return "## " + heading + "\n" + strings.Join(parts, "\n\n")
}

// stamp is the time before a line of a log, with GitLab's number of the stream.
var stamp = text.Pattern(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z (?:[0-9a-f]{2}[OE][ +])?`)

// excerpt returns what a log has before its first and its last line that holds mark, or else its end. What follows is clean-up.
func excerpt(log, mark string) string {
	log = text.Clean(stamp().ReplaceAllString(log, ""))
	if !strings.Contains(log, mark) {
		return text.Tail(log, longestLog)
	}
	through := func(at int) string { return log[:at+strings.IndexByte(log[at:]+"\n", '\n')] }
	first, last := through(strings.Index(log, mark)), through(strings.LastIndex(log, mark))
	if len(last)-len(first) < longestLog/2 {
		return text.Tail(last, longestLog)
	}
	return text.Tail(first, longestLog/2) + "\n" + text.Tail(last[len(first):], longestLog/2)
}
