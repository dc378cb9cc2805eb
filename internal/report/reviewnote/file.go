// Package reviewnote reads the operator's review of an analysis: the ids that its words name, and the file that report.html exports.
package reviewnote

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
	"okstra/schemas"
)

const largestFile = 1 << 20

// The decisions that a file may hold. Accept is also the id of the question's option.
const (
	accept = "accept"
	revise = string(schemas.AsRequestRevision)
	reject = string(schemas.AsReject)
)

// A File is a review as report.html exports it.
type File struct {
	Task     string `json:"task"`
	Question string `json:"question"`
	// Report is the [Fingerprint] of the analysis that was read.
	Report   string `json:"report"`
	Decision string `json:"decision"`
	// Note is about the analysis as a whole.
	Note    string `json:"note"`
	Entries []struct {
		ID   string `json:"id"`
		Note string `json:"note"`
	} `json:"entries"`
}

// Fingerprint tells apart two analyses whose questions have the same id, as in two clones of a project.
func Fingerprint(c schemas.Clarification) string { return text.Digest(fmt.Sprintf("%q", c.Reviewable)) }

// A review that was passed on in a chat often comes inside a Markdown fence.
var fence = text.Pattern("(?m)^```\\w*[ \\t]*$")

// Read decodes a review. Errors call it name.
func Read(r io.Reader, name string) (File, error) {
	source, err := textfile.Read(r, name, largestFile)
	if err != nil {
		return File{}, err
	}
	source = fence().ReplaceAllString(source, "")
	var f File
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&f); err == nil && strings.TrimSpace(source[decoder.InputOffset():]) != "" {
		err = errors.New("more follows the review")
	}
	if err == nil && (f.Task == "" || f.Question == "" || f.Report == "") {
		err = errors.New("task, question or report is missing")
	}
	if err != nil {
		line := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = 1 + strings.Count(source[:min(int(syntax.Offset), len(source))], "\n")
		}
		return File{}, textfile.Errorf(name, line, "is no review as report.html exports one (%v); mend it, or export it again", err)
	}
	f.Task, f.Question, f.Decision = strings.TrimSpace(f.Task), strings.ToUpper(strings.TrimSpace(f.Question)), textfile.Key(f.Decision)
	return f, nil
}

// Answer returns the review as an answer to the question that asked for it.
func (f File) Answer(asked schemas.Clarification) (run.Command, error) {
	if len(asked.Reviewable) == 0 || !strings.EqualFold(strings.TrimSpace(f.Report), Fingerprint(asked)) {
		return run.Command{}, fmt.Errorf("the review is of another analysis than the one that %s of %s asks about; export it again from that run's report.html", f.Question, f.Task)
	}
	var lines []string
	if note := strings.TrimSpace(f.Note); note != "" {
		lines = append(lines, note)
	}
	for _, entry := range f.Entries {
		named, _ := Named(asked.Reviewable, entry.ID)
		if len(named) != 1 {
			return run.Command{}, fmt.Errorf("the review names %.40q, which is not one id of the analysis; `okstra show %s` lists them", entry.ID, f.Task)
		}
		lines = append(lines, strings.TrimSpace(named[0].ID+": "+strings.TrimSpace(entry.Note)))
	}
	command := run.Command{Verb: run.Answer, Question: asked.ID, Text: strings.Join(lines, "\n"), Disposition: schemas.Disposition(f.Decision)}
	switch {
	case f.Decision == accept && len(lines) > 0:
		return command, fmt.Errorf("the review accepts the analysis and has notes, which nobody would read; remove them, or make its decision %s", revise)
	case f.Decision == accept:
		command.Text, command.Disposition = accept, ""
	case f.Decision == revise && len(lines) == 0:
		return command, errors.New("the review asks for a revision and has no note; say what should change")
	case f.Decision == reject:
		command.Text = cmp.Or(command.Text, reject)
	case f.Decision != revise:
		return command, fmt.Errorf("the review's decision is %.40q; use %s, %s or %s", f.Decision, accept, revise, reject)
	}
	return command, nil
}

var idPattern = text.Pattern(`(?i)\b([a-z]{2})[-‐‑–]0*(\d{1,4})\b`)

// Named returns the entries that words name, in the order in which they do. Unknown are
// the words that look like an id of this report and are none. An id may be typed as pc-2.
func Named(entries []schemas.Reviewable, words string) (named []schemas.Reviewable, unknown []string) {
	for _, match := range idPattern().FindAllStringSubmatch(words, -1) {
		prefix := strings.ToUpper(match[1]) + "-"
		id := fmt.Sprintf("%s%03s", prefix, match[2])
		switch i := slices.IndexFunc(entries, func(e schemas.Reviewable) bool { return e.ID == id }); {
		case i >= 0 && !slices.Contains(named, entries[i]):
			named = append(named, entries[i])
		case i < 0 && !slices.Contains(unknown, id) && slices.ContainsFunc(entries, func(e schemas.Reviewable) bool { return strings.HasPrefix(e.ID, prefix) }):
			unknown = append(unknown, id)
		}
	}
	return named, unknown
}

// Labels returns each entry's id and name.
func Labels(entries []schemas.Reviewable) []string {
	return list.Map(entries, func(e schemas.Reviewable) string { return e.ID + " " + e.Name })
}
