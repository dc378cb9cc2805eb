package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

// A part is a section with the little more that an output may want to know of it.
type part struct {
	schemas.Section
	kind kind
	// anchor is the id by which a table can link to an entry.
	anchor string
	// folded marks a part that is shown only when asked for.
	folded bool
}

type kind string

const (
	kindPlain   kind = "plain"
	kindVerdict kind = "verdict"
	kindNotices kind = "notices"
	kindEntry   kind = "entry" // one finding, question or stage of the section before it
	kindUsage   kind = "usage"
)

// parts returns what a report says, in reading order. Those with nothing to say are left out.
func parts(r schemas.Report) []part {
	all := slices.Concat(
		[]part{
			section(kindVerdict, "Verdict", verdict(r)...),
			section(kindNotices, "Notices", schemas.Block{Items: marked(page.Alert, r.Notices)}),
		},
		openQuestions(r),
		list.Map(r.Sections, func(s schemas.Section) part { return section(kindPlain, s.Title, s.Blocks...) }),
		planParts(r.Plan),
		findingParts(r),
		[]part{
			section(kindPlain, "Answered questions", answeredQuestions(r.Clarifications)...),
			section(kindPlain, "Follow-ups", followUps(r)...),
			section(kindPlain, "Errors met", errorsMet(r.Timeline)),
			section(kindUsage, "Workers and cost", usage(r)),
			section(kindPlain, "Brief", schemas.Block{Code: r.Brief}, facts("", fact{"Directive", r.Directive}, fact{"Related tasks", join(", ", r.Related...)})),
		},
	)
	fold(r, all)
	return slices.DeleteFunc(all, func(p part) bool { return len(p.Blocks) == 0 })
}

func section(k kind, title string, blocks ...schemas.Block) part {
	return part{kind: k, Section: schemas.Section{Title: title, Blocks: slices.DeleteFunc(slices.Clone(blocks), schemas.Block.Empty)}}
}

func title(r schemas.Report) string { return text.Line(cmp.Or(r.Title, r.Task)) }

func byline(r schemas.Report, rd Reader) string {
	var started, took, commit string
	if !r.Started.IsZero() {
		started = r.Started.Format(dateAndTime)
	}
	if !r.Ended.IsZero() {
		took = Duration(r.Ended.Sub(r.Started))
	}
	if r.Commit != "" {
		commit = rd.Words(say.F("commit %.12s", r.Commit))
	}
	return join(dot, r.Task, say.F("%s #%d", r.TaskType, r.Run), started, took, commit)
}

// headline has the verdict's token as it is stored, even where the catalogue has the same word for a gate.
func headline(r schemas.Report, rd Reader) string {
	token, status := r.Verdict, rd.Words(string(r.Status))
	switch {
	case token == string(r.Status):
		token = ""
	case token != "" && r.Status == schemas.Running, // it only waits to be torn down
		token == string(schemas.Fail) && r.Status == schemas.Blocked: // it has failed, and nothing holds it up
		status = ""
	}
	return join(" ", page.StatusMark(r.Status), join(dot, token, status))
}

func verdict(r schemas.Report) []schemas.Block {
	summary := r.Summary
	if summary == "" {
		summary = "The run has no summary."
		if r.Status == schemas.Running {
			summary = "There is no conclusion yet."
		}
	}
	task := text.ShellQuote(r.Task)
	blocks := []schemas.Block{
		{Caption: headline(r, Reader{}), Text: summary},
		{Caption: "Next step", Text: join("\n", join(dot, r.Next.Phase, string(r.Next.Status)), r.Next.Rationale)},
	}
	switch {
	case len(r.Rerun) > 0:
		return append(blocks,
			schemas.Block{
				Caption: withMark(page.Alert, "Run this again first: the report was built on other answers than these"),
				Items:   list.Map(r.Rerun, func(id string) string { return departure(r.Clarifications, id) }),
			},
			schemas.Block{Code: fmt.Sprintf("okstra run %s --task %s", r.TaskType, task)})
	case r.Next.Status == schemas.NextReady:
		return append(blocks, schemas.Block{Code: "okstra run --task " + task})
	case r.Plan != nil && !r.Plan.Approved && r.Plan.Gate != schemas.GateAborted && !slices.ContainsFunc(r.Clarifications, barsApproval):
		return append(blocks, schemas.Block{Code: "okstra approve " + task})
	default:
		return blocks
	}
}

func barsApproval(c schemas.Clarification) bool { return c.Blocking() || c.Holding() }

// followUps says outright that there is none, unless the run did not get far enough to know.
func followUps(r schemas.Report) []schemas.Block {
	if len(r.FollowUps) == 0 && r.Verdict != "" && (r.Status == schemas.Completed || r.Status == schemas.AwaitingInput) && len(r.Body) > 0 {
		return []schemas.Block{{Text: "None."}}
	}
	return slices.Concat(list.Map(r.FollowUps, followUp)...)
}

func followUp(f schemas.FollowUp) []schemas.Block {
	var made string
	if f.Picked {
		made = say.F("now the task %s", f.Task)
	}
	caption := join(" ", f.Title, ifAny("(%s)", join(", ", f.Type, made, ifAny("after %s", join(", ", f.After...)))))
	return []schemas.Block{
		{Caption: caption, Text: cmp.Or(f.Brief, f.Title)},
		facts("", fact{"Origin", string(f.Origin)}, fact{"Scope", f.Scope}, fact{"Why it was put off", f.Why}),
		{Code: run.Request{Task: f.Task}.CommandLine()},
	}
}

func errorsMet(timeline []schemas.Span) schemas.Block {
	failed := list.Where(timeline, func(s schemas.Span) bool {
		return s.Trouble != "" || (s.Status != schemas.DispatchCompleted && s.Status != schemas.DispatchRunning && s.Status != schemas.DispatchPaused)
	})
	return table([]string{"Worker", "Step", "Status", "Reason"}, failed, func(s schemas.Span) []string {
		return []string{s.Worker, string(s.Step), dispatchStatus(s.Status), cmp.Or(s.Reason, s.Trouble)}
	})
}

func usage(r schemas.Report) schemas.Block {
	block := table([]string{"Worker", "Provider", "Status", "Time", "Tokens", "Cost"}, r.Workers, func(w schemas.WorkerReport) []string {
		took := time.Duration(w.Seconds * float64(time.Second))
		return append([]string{w.ID, join(":", w.Provider, w.Model), dispatchStatus(w.Status), Duration(took)}, spent(w.Usage)...)
	})
	if len(r.Workers) > 1 {
		block.Table.Rows = append(block.Table.Rows, append([]string{"Total", "", "", ""}, spent(r.Usage)...))
	}
	return block
}

func spent(u schemas.Usage) []string { return []string{Tokens(u.Tokens()), Cost(u)} }

func dispatchStatus(s schemas.DispatchStatus) string {
	return withMark(page.DispatchMark(s), string(s))
}

const (
	dot         = " · "
	dateAndTime = "2006-01-02 15:04 MST"
)

// join cleans each piece by itself, so that a broken escape sequence cannot swallow the next, and skips the empty.
func join(separator string, pieces ...string) string {
	pieces = list.Map(pieces, func(s string) string { return say.Through(clean, s) })
	return say.Join(list.Where(pieces, func(s string) bool { return s != "" }), separator)
}

func clean(s string) string { return strings.TrimSpace(text.Clean(s)) }

// ifAny is [say.F], but says nothing if the last argument is empty.
func ifAny(format string, args ...any) string {
	if fmt.Sprint(args[len(args)-1]) == "" {
		return ""
	}
	return say.F(format, args...)
}

func withMark(mark, words string) string { return say.F("%s %s", mark, words) }

func marked(mark string, items []string) []string {
	return list.Map(items, func(item string) string { return withMark(mark, item) })
}

func table[T any](head []string, items []T, row func(T) []string) schemas.Block {
	return schemas.Block{Table: schemas.NewTable(head, items, row)}
}

// A fact is a label and its value.
type fact [2]string

// facts lists those that have a value.
func facts(caption string, all ...fact) schemas.Block {
	block := table([]string{"", ""}, list.Where(all, func(f fact) bool { return f[1] != "" }), func(f fact) []string { return f[:] })
	block.Caption = caption
	return block
}

// Cost returns what u cost, as "$0.84", or "≥ $0.84" when a part has no price, or "unknown".
// It reads "$0.00" only when the cost is known to be nothing.
func Cost(u schemas.Usage) string {
	const cent, least = 0.01, 0.0001
	dollars := u.Dollars()
	amount := fmt.Sprintf("$%.2f", dollars)
	if dollars > 0 && dollars < cent {
		amount = fmt.Sprintf("$%.4f", dollars)
	}
	switch {
	case u.Cost == nil, u.Unpriced && dollars < least:
		return "unknown"
	case u.Unpriced:
		return say.F("≥ %s", amount)
	case dollars > 0 && dollars < least:
		return fmt.Sprintf("< $%.4f", least)
	default:
		return amount
	}
}

// Tokens returns a count in a few characters, as "950", "18.2k" or "1.3M".
func Tokens(n int) string {
	switch {
	case n == 0: // none were reported, which need not mean that none were used
		return page.Absent
	case n < 1_000:
		return strconv.Itoa(n)
	case n < 999_950: // from here on, rounding would give "1000.0k"
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	default:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
}

// Stopwatch writes d as 0:41 or 1:02:03.
func Stopwatch(d time.Duration) string {
	s := int(max(d, 0) / time.Second)
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

// Duration returns d in a few characters, as "0.4s", "41s", "4m12s" or "1h05m".
func Duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case d > 0 && d < time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case seconds < 60:
		return fmt.Sprintf("%ds", max(seconds, 0))
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds%3600/60)
	}
}
