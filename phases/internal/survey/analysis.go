package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/schemas"
)

// An entry points at no more places than this; its findings have the rest.
const mostPlaces = 4

// Analysis is the body of a report: the writer's points, held against the votes.
type Analysis struct {
	Subject  string  `json:"subject,omitempty"`
	BuildsOn *Source `json:"buildsOn,omitempty"`
	Parts    []Part  `json:"parts"`
	// leftOut names the points that rest on no finding, or only on rejected ones. Later runs are not told of them.
	leftOut []string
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
	// Places are the citations that check out, as "path:line".
	Places []string `json:"places"`
	// Uncertain marks an entry none of whose findings was upheld.
	Uncertain bool `json:"uncertain,omitempty"`
}

func (e Entry) label() string {
	label := strings.TrimSpace(e.ID + " " + e.Name)
	if e.Uncertain {
		label += " (uncertain)"
	}
	return label
}

// String returns e on one line, for a prompt.
func (e Entry) String() string {
	return fmt.Sprintf("%s: %s [%s]", e.label(), e.Statement, strings.Join(e.Places, ", "))
}

func assemble(s run.State, start inputs, topics []Topic) Analysis {
	a := Analysis{Subject: start.Subject}
	if start.Basis != nil {
		a.BuildsOn = &start.Basis.Source
	}
	for _, topic := range topics {
		part := Part{Title: topic.Title, Entries: []Entry{}}
		for _, point := range topic.Points {
			if entry := support(s, point); len(entry.Findings) > 0 {
				part.Entries = append(part.Entries, entry)
			} else {
				a.leftOut = append(a.leftOut, point.Name+": "+cmp.Or(strings.Join(phases.Cited(s, point.Findings), ", "), "no finding"))
			}
		}
		if topic.Prefix != "" {
			number(part.Entries, topic.Prefix, start.Basis.Numbered())
		}
		a.Parts = append(a.Parts, part)
	}
	return a
}

// support returns point with only the findings that still stand.
func support(s run.State, point schemas.SurveyPoint) Entry {
	entry := Entry{SurveyPoint: point, Places: []string{}, Uncertain: true}
	entry.Findings = nil
	for _, id := range point.Findings {
		f, ok := s.Finding(id)
		if !ok || f.Rejected() || slices.Contains(entry.Findings, f.ID) {
			continue
		}
		entry.Findings, entry.Uncertain = append(entry.Findings, f.ID), entry.Uncertain && !f.Upheld()
		for _, e := range f.Evidence {
			if place := fmt.Sprintf("%s:%d", e.Path, e.Line); !e.Invented() && len(entry.Places) < mostPlaces && !slices.Contains(entry.Places, place) {
				entry.Places = append(entry.Places, place)
			}
		}
	}
	return entry
}

// number gives each entry an id. People write ids down, so a name that had one before keeps it, and no other name gets it.
func number(entries []Entry, prefix string, earlier []Entry) {
	last, had := 0, map[string]string{}
	for _, e := range earlier {
		n, _ := strconv.Atoi(strings.TrimPrefix(e.ID, prefix+"-"))
		last, had[strings.ToLower(e.Name)] = max(last, n), e.ID
	}
	for i := range entries {
		name := strings.ToLower(entries[i].Name)
		if entries[i].ID = had[name]; entries[i].ID == "" {
			last++
			entries[i].ID = fmt.Sprintf("%s-%03d", prefix, last)
		}
		delete(had, name)
	}
}

func outline(parts []Part) string {
	var out strings.Builder
	for _, part := range parts {
		if len(part.Entries) > 0 {
			fmt.Fprintf(&out, "\n%s\n", part.Title)
		}
		for _, entry := range part.Entries {
			fmt.Fprintf(&out, "- %s\n", entry)
		}
	}
	return out.String()
}

func (a Analysis) sections() []schemas.Section {
	blocks := []schemas.Block{{Caption: "Subject", Text: a.Subject}}
	if b := a.BuildsOn; b != nil {
		seen := "it saw this very code"
		if b.Freshness == Stale {
			seen = "the code has changed since"
		}
		if b.Code.Commit != "" {
			seen = fmt.Sprintf("at commit %.10s; %s", b.Code.Commit, seen)
		}
		blocks = append(blocks, schemas.Block{Caption: "Builds on", Text: fmt.Sprintf("%s: %s (%s)", b.Ref, b.Freshness, seen)})
	}
	for _, part := range a.Parts {
		blocks = append(blocks, schemas.Block{
			Caption: part.Title,
			Table: schemas.NewTable([]string{"Name", "Statement", "Where", "Rests on"}, part.Entries, func(e Entry) []string {
				return []string{e.label(), e.Statement, strings.Join(e.Places, ", "), strings.Join(e.Findings, ", ")}
			}),
		})
	}
	blocks = append(blocks, schemas.Block{Caption: "Left out, since no finding that stands supports them", Items: a.leftOut})
	return []schemas.Section{{Title: "Analysis", Blocks: blocks}}
}
