package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/scope"
	"okstra/phases/lead"
	"okstra/schemas"
)

// An entry points at no more places than this; its findings have the rest.
const mostPlaces = 4

// Analysis is the body of a report: the writer's points, held against the votes and the scope.
type Analysis struct {
	Subject  string      `json:"subject,omitempty"`
	Within   scope.Scope `json:"within,omitzero"`
	BuildsOn *Source     `json:"buildsOn,omitempty"`
	Revises  *run.Ref    `json:"revises,omitempty"`
	Revision []Reply     `json:"revision,omitempty"`
	Parts    []Part      `json:"parts"`
	// leftOut names the points that rest on no finding, or only on rejected ones, and
	// outside those that the scope does not hold. Later runs are told of neither.
	leftOut, outside []string
	warnings         []string
}

// A Part is the entries under one heading.
type Part struct {
	Title   string  `json:"title"`
	Entries []Entry `json:"entries"`
}

// An Entry is a point that rests on a finding which was not rejected.
type Entry struct {
	ID string `json:"id,omitempty"`
	schemas.SurveyPoint
	// Places are the citations that check out and lie inside the scope, as "path:line".
	Places []string `json:"places"`
	// Uncertain marks an entry none of whose findings was upheld.
	Uncertain bool `json:"uncertain,omitempty"`
}

func (e Entry) label() string {
	label := strings.TrimSpace(say.F("%s %s", e.ID, e.Name))
	if e.Uncertain {
		label = say.F("%s (uncertain)", label)
	}
	return label
}

// String returns e on one line, for a prompt.
func (e Entry) String() string {
	return say.F("%s: %s [%s]", e.label(), e.Statement, say.Join(e.Places, ", "))
}

func entriesOf(parts []Part) (entries []Entry) {
	for _, part := range parts {
		entries = append(entries, part.Entries...)
	}
	return entries
}

// reviewable leaves out the entries that the release stored without an id.
func reviewable(parts []Part) (named []schemas.Reviewable) {
	for _, e := range entriesOf(parts) {
		if e.ID != "" {
			named = append(named, schemas.Reviewable{ID: e.ID, Name: e.Name, Statement: e.Statement})
		}
	}
	return named
}

func assemble(s run.State, start inputs, draft Sorted) Analysis {
	a := Analysis{Subject: start.Subject, Within: start.Within.Scope}
	if start.Basis != nil {
		a.BuildsOn = &start.Basis.Source
	}
	for _, topic := range draft.Topics {
		if topic.Links != nil {
			topic.Points = a.linked(topic.Links)
		}
		part := Part{Title: topic.Title, Entries: []Entry{}}
		for _, point := range topic.Points {
			switch entry := support(s, point, a.Within, topic.Entered); {
			case len(entry.Findings) > 0:
				part.Entries = append(part.Entries, entry)
			case len(support(s, point, scope.Scope{}, false).Findings) > 0:
				a.outside = append(a.outside, say.F("%s: %s", point.Name, say.Join(point.Findings, ", ")))
			default:
				a.leftOut = append(a.leftOut, say.F("%s: %s", point.Name, cmp.Or(say.Join(lead.Cited(s, point.Findings), ", "), "no finding")))
			}
		}
		number(part.Entries, topic.Prefix, start.earlier())
		a.Parts = append(a.Parts, part)
	}
	if start.Revises != nil {
		start.Revises.hold(s, &a, draft.Replies)
	}
	return a
}

// linked returns the links whose two ends are entries of the first part, and warns of the others.
func (a *Analysis) linked(links []schemas.SurveyLink) (points []schemas.SurveyPoint) {
	components := a.Parts[0].Entries
	find := func(name string) int {
		return slices.IndexFunc(components, func(e Entry) bool { return sameName(e.Name) == sameName(name) })
	}
	var loose []string
	for _, link := range links {
		if from, to := find(link.From), find(link.To); from >= 0 && to >= 0 {
			points = append(points, schemas.SurveyPoint{Name: say.F("%s → %s", components[from].Name, components[to].Name), Statement: link.Statement, Findings: link.Findings})
		} else {
			loose = append(loose, link.From+" → "+link.To)
		}
	}
	if len(loose) > 0 {
		a.warnings = append(a.warnings, say.F("These links are left out, since they name what is no component of the map: %s.", strings.Join(loose, ", ")))
	}
	return points
}

func sameName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// support returns point with only the findings that still stand, and cite something inside the scope.
// Where something is entered is what its finding cites first, so that citation must lie inside.
func support(s run.State, point schemas.SurveyPoint, within scope.Scope, entered bool) Entry {
	entry := Entry{SurveyPoint: point, Places: []string{}, Uncertain: true}
	entry.Findings = nil
	for _, id := range point.Findings {
		f, ok := s.Finding(id)
		if !ok || f.Rejected() || slices.Contains(entry.Findings, f.ID) {
			continue
		}
		cited := slices.DeleteFunc(slices.Clone(f.Evidence), schemas.Evidence.Invented)
		inside := slices.DeleteFunc(slices.Clone(cited), func(e schemas.Evidence) bool { return !within.Holds(e.Citation) })
		if !within.Whole() && (len(inside) == 0 || entered && !within.Holds(cited[0].Citation)) {
			continue
		}
		entry.Findings, entry.Uncertain = append(entry.Findings, f.ID), entry.Uncertain && !f.Upheld()
		for _, e := range inside {
			if place := cite.Place(e.Citation); len(entry.Places) < mostPlaces && !slices.Contains(entry.Places, place) {
				entry.Places = append(entry.Places, place)
			}
		}
	}
	return entry
}

// number gives each entry an id. People write ids down, so a name that had one before keeps it, and no other name gets it.
func number(entries []Entry, prefix string, earlier []Entry) {
	last, had := 0, map[string][]string{}
	for _, e := range earlier {
		if digits, ok := strings.CutPrefix(e.ID, prefix+"-"); ok {
			n, _ := strconv.Atoi(digits)
			last, had[sameName(e.Name)] = max(last, n), append(had[sameName(e.Name)], e.ID)
		}
	}
	for i := range entries {
		name := sameName(entries[i].Name)
		if ids := had[name]; len(ids) > 0 {
			entries[i].ID, had[name] = ids[0], ids[1:]
		} else {
			last++
			entries[i].ID = fmt.Sprintf("%s-%03d", prefix, last)
		}
	}
}

// outline lists the entries as plain text, for a prompt or a question.
func outline(parts []Part) string {
	var lines []string
	for _, part := range parts {
		if len(part.Entries) > 0 {
			lines = append(lines, "", part.Title)
		}
		for _, entry := range part.Entries {
			lines = append(lines, say.F("- %s", entry))
		}
	}
	return say.Join(append(lines, ""), "\n")
}

// forReview returns all that the operator should read before accepting a.
func (a Analysis) forReview(summary string) string {
	lines := append([]string{summary}, a.warnings...)
	if len(a.outside) > 0 {
		lines = append(lines, say.F("Left out, since they lie outside the scope: %s", strings.Join(a.outside, "; ")))
	}
	if len(a.Revision) > 0 {
		lines = append(lines, "", "Answers to your review")
	}
	for _, r := range a.Revision {
		about := say.F("%s %s", r.ID, r.Name)
		if r.Now != "" {
			about = say.F("%s (%s)", about, r.Now)
		}
		lines = append(lines, say.F("- %s: %s", about, r.answer()))
	}
	return say.Join(append(lines, outline(a.Parts)), "\n")
}

func (a Analysis) sections() []schemas.Section {
	blocks := []schemas.Block{{Caption: "Subject", Text: a.Subject}}
	if !a.Within.Whole() {
		blocks = append(blocks, schemas.Block{Caption: "Scope", Text: a.Within.String()})
	}
	if b := a.BuildsOn; b != nil {
		seen := "it saw this very code"
		if b.Freshness == Stale {
			seen = "the code has changed since"
		}
		if b.Code.Commit != "" {
			seen = say.F("at commit %.10s; %s", b.Code.Commit, seen)
		}
		blocks = append(blocks, schemas.Block{Caption: "Builds on", Text: say.F("%s: %s (%s)", b.Ref, b.Freshness, seen)})
	}
	if len(a.Revision) > 0 {
		blocks = append(blocks, schemas.Block{
			Caption: "Answers to your review",
			Table: schemas.NewTable([]string{"About", "Now", "Answer", "Rests on"}, a.Revision, func(r Reply) []string {
				return []string{say.F("%s %s", r.ID, r.Name), string(r.Now), r.answer(), say.Join(r.Findings, ", ")}
			}),
		})
	}
	for _, part := range a.Parts {
		blocks = append(blocks, schemas.Block{
			Caption: part.Title,
			Table: schemas.NewTable([]string{"Name", "Statement", "Where", "Rests on"}, part.Entries, func(e Entry) []string {
				return []string{e.label(), e.Statement, say.Join(e.Places, ", "), say.Join(e.Findings, ", ")}
			}),
		})
	}
	return []schemas.Section{{Title: "Analysis", Blocks: append(blocks,
		schemas.Block{Caption: "Left out, since no finding that stands supports them", Items: a.leftOut},
		schemas.Block{Caption: "Left out, since they lie outside the scope", Items: a.outside},
	)}}
}
