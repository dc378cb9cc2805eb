package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/text/markdown"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
)

// A Story is what a pull request tells its reviewers. What is empty is left out, and all but Stack is taken as text.
type Story struct {
	// Title is used when the work is more than one commit. One commit gives its subject.
	Title string
	// Stack says, a line of Markdown each, what a part of a task builds on and what comes next. Such a part keeps its Title.
	Stack []string
	// Summary, if any, leads the rest.
	Summary string
	// Symptom is what was wrong or wanted, Cause why it was so, and Approach what was done about it.
	Symptom, Cause, Approach string
	Risks, Waivers           []string
	// Verdict says in a line what was run and what was not, and Checks has a line for each command.
	Verdict string
	Checks  []string
	// Closes are issues beside that of the brief, as in "#12".
	Closes []string
}

// A draft is the text that okstra proposes for a pull request, title first.
type draft struct {
	Text string `json:"text"`
	// Template and TODOs are what any text for it is checked against.
	Template string `json:"template,omitempty"`
	TODOs    []todo `json:"todos,omitempty"`
}

const (
	stackHeading  = "Stack"
	checksHeading = "Checks"
)

func (p *Publisher) draft(ctx context.Context, into Target) (draft, error) {
	commits, err := p.repo.Log(ctx, p.Base, p.Commit)
	if err != nil {
		return draft{}, err
	}
	diff, err := p.repo.Diff(ctx, p.Base, p.Commit)
	if err != nil {
		return draft{}, err
	}
	story := p.Story
	if len(story.Stack) > 0 {
		beneath, err := p.repo.Log(ctx, into.Commit, p.Base)
		if err != nil {
			return draft{}, err
		}
		if beneath = slices.DeleteFunc(beneath, func(c git.Commit) bool { return c.Merge }); len(beneath) > 0 {
			story.Stack = append(slices.Clip(story.Stack), fmt.Sprintf("This also shows %s that it builds on, which %s lacks.", text.Count(len(beneath), "commit"), into.Branch))
		}
	}
	var subjects []string
	for _, c := range commits {
		if !c.Merge {
			subjects = append(subjects, c.Subject)
		}
	}
	title := story.Title
	if len(subjects) == 1 && len(story.Stack) == 0 {
		title = subjects[0]
	}
	template, unusable := p.template(ctx)
	if unusable != nil {
		err = p.lead.Notice("The pull request is drafted without its template. %v.", unusable)
	}
	body := fill(template, story.parts(subjects, story.closing(p.closes(ctx))))
	return draft{
		Text:     p.lead.Redact(text.Clean(report.Headline(title) + "\n\n" + body)),
		Template: p.lead.Redact(text.Clean(template)), TODOs: todosOf(p.lead.Redact(diff)),
	}, err
}

func (s Story) parts(subjects []string, closes string) []part {
	if len(subjects) < 2 && len(s.Stack) == 0 { // the title has said it
		subjects = nil
	}
	aboutProblem := aboutProblem
	if s.Summary == "" {
		aboutProblem = aboutSummary
	}
	return slices.DeleteFunc([]part{
		{"Summary", aboutSummary, report.Remark(s.Summary)},
		{stackHeading, nil, bullets(s.Stack)},
		{"Problem", aboutProblem, report.Remark(s.Symptom)},
		{"Cause", aboutCause, report.Remark(s.Cause)},
		{"Approach", aboutApproach, report.Remark(s.Approach)},
		{"Changes", aboutChanges, bullets(remarks(subjects))},
		{"Risks", aboutRisks, bullets(remarks(s.Risks))},
		{"Waived", nil, bullets(remarks(s.Waivers))},
		{"Issue", aboutIssue, closes},
		{checksHeading, aboutTests, strings.TrimSpace(report.Remark(s.Verdict) + "\n\n" + bullets(remarks(s.Checks)))},
	}, func(p part) bool { return strings.TrimSpace(p.body) == "" })
}

// closing adds the story's own issues to the words that close that of the brief.
func (s Story) closing(words string) string {
	for _, issue := range s.Closes {
		if line := "Closes " + issue; !slices.Contains(strings.Split(words, "\n"), line) {
			words += "\n" + line
		}
	}
	return strings.TrimSpace(words)
}

func remarks(items []string) (lines []string) {
	for _, item := range items {
		lines = append(lines, report.Remark(text.Line(item)))
	}
	return lines
}

// bullets has each of items once.
func bullets(items []string) string {
	var lines []string
	for _, item := range items {
		if line := "- " + text.Line(item); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// An issue is the one that a brief was taken from.
type issue struct {
	repository forge.Repository
	number     string
}

var issueLine = text.Pattern(`(?m)^Issue: (?:#(\d+)|(\S*/(?:issues|work_items)/\d+))\s*$`)

// issueOf reads a brief's first line such as "Issue: #12", or the same with the issue's address.
func issueOf(brief string) issue {
	m := issueLine().FindStringSubmatch(brief)
	if m == nil {
		return issue{}
	}
	if !strings.Contains(m[2], "://") {
		m[2] = "https://" + m[2]
	}
	if at, ok := forge.ParseIssueAddress(m[2]); ok {
		return issue{at.Repository, strconv.Itoa(at.Number)}
	}
	return issue{number: m[1]}
}

// closes returns the words with which the pull request closes its issue. A part of a task only refers to it.
func (p *Publisher) closes(ctx context.Context) string {
	of := issueOf(p.lead.State().Brief)
	if of.number == "" {
		return ""
	}
	reference := "#" + of.number
	if here, known := forge.RepositoryOf(ctx, p.repo.Dir, p.baseRemote); known && of.repository.Name != "" && !here.Is(of.repository) {
		reference = of.repository.String() + reference
	}
	if p.Part != "" {
		return "Refs " + reference
	}
	return "Closes " + reference
}

// longestSymptom is how much of a brief a pull request repeats.
const longestSymptom = 1200

// SymptomOf returns a brief's own words for a [Story], as far as its first section goes.
func SymptomOf(s run.State) string {
	b, _ := brief.Parse(s.Brief) // the run was admitted with it
	var words string
	body, _ := markdown.Visible(b.Body())
	for l := range markdown.Lines(body) {
		isHeading := l.Level > 0 && !l.Continues // a line above a rule is more likely the symptom itself
		if isHeading && (strings.TrimSpace(words) != "" || l.Title == forge.CommentsTitle) {
			break
		}
		if !isHeading && !issueLine().MatchString(l.Raw) {
			words += l.Raw + "\n"
		}
	}
	return cmp.Or(text.Head(strings.TrimSpace(words), longestSymptom), s.Title)
}

// CheckLines says for a [Story] what each command did, once.
func CheckLines(checks gate.Checks) []string {
	var lines, commands []string
	for _, c := range checks {
		if c.Kind == gate.Red || slices.Contains(commands, c.Command) {
			continue
		}
		line := fmt.Sprintf("`%s` %s", c.Command, c.Happened())
		if slices.ContainsFunc(checks.With(gate.Passed), func(red gate.Check) bool { return red.Kind == gate.Red && red.Command == c.Command }) {
			line += ", and fails without the change"
		}
		if c.Kind == gate.Conformance && strings.Contains(c.Command, "QA-RESULT") { // its command is mostly how it reports to okstra
			line = fmt.Sprintf("The plan's conformance check %s", c.Happened())
		}
		lines, commands = append(lines, line), append(commands, c.Command)
	}
	return lines
}

// StoryOf tells the work of a fix or a ship, for the run s that ships it.
func StoryOf(s run.State, fix ledger.Fix) Story {
	story := Story{
		Title: fix.Title, Summary: fix.Summary, Cause: fix.Cause, Approach: fix.Approach, Closes: fix.Closes,
		Risks: fix.ResidualRisks, Waivers: ledger.Lines(fix.Waived), Verdict: fix.Ran, Checks: fix.Checks,
	}
	if fix.Summary == "" {
		story.Symptom = SymptomOf(s)
	}
	return story
}
