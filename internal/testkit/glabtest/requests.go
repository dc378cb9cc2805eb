package glabtest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// A Discussion is a thread, or a note by itself.
type Discussion struct {
	Individual bool   `json:"individual_note"`
	Notes      []Note `json:"notes"`
}

// A Note is a comment.
type Note struct {
	ID         int       `json:"id"`
	Author     User      `json:"author"`
	Body       string    `json:"body"`
	System     bool      `json:"system"`
	Internal   bool      `json:"internal"`
	Resolvable bool      `json:"resolvable"`
	Resolved   bool      `json:"resolved"`
	Position   *Position `json:"position"`
}

// A Diff is the commits that a merge request's diff is between.
type Diff struct {
	Base  string `json:"base_sha"`
	Start string `json:"start_sha"`
	Head  string `json:"head_sha"`
}

// A Position is a line of a diff.
type Position struct {
	Diff
	Type    string `json:"position_type"`
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	OldLine int    `json:"old_line"`
	NewLine int    `json:"new_line"`
}

// NoSuchLine is one that no diff has.
const NoSuchLine = 999

func (l *Lab) on(handle func(http.ResponseWriter, *http.Request, *Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if iid, _ := strconv.Atoi(r.PathValue("iid")); iid < 1 || iid > len(l.state.Requests) || projects[r.PathValue("project")] != 1 {
			refuse(w, http.StatusNotFound, "404 Not found")
		} else {
			handle(w, r, &l.state.Requests[iid-1])
		}
	}
}

func (l *Lab) list(w http.ResponseWriter, r *http.Request) {
	var found []Request
	query := r.URL.Query()
	for _, mr := range slices.Backward(l.state.Requests) {
		if mr.Branch == query.Get("source_branch") && slices.Contains([]string{"all", mr.State}, query.Get("state")) {
			found = append(found, mr)
		}
	}
	page(l, w, r, found)
}

func (l *Lab) create(w http.ResponseWriter, r *http.Request) {
	mr := Request{Source: projects[r.PathValue("project")], Author: Dana}
	if !l.read(w, r, &mr) {
		return
	}
	if slices.ContainsFunc(l.state.Requests, func(other Request) bool {
		return other.State == "opened" && other.Source == mr.Source && other.Branch == mr.Branch
	}) {
		refuse(w, http.StatusConflict, "Another open merge request already exists for this source branch")
		return
	}
	mr.Draft = strings.HasPrefix(mr.Title, "Draft:")
	l.state.open(mr)
	w.WriteHeader(http.StatusCreated)
	l.send(w, l.state.Requests[len(l.state.Requests)-1])
}

func (l *Lab) edit(w http.ResponseWriter, r *http.Request, mr *Request) {
	var fields struct{ Description string }
	if l.read(w, r, &fields) {
		mr.Description = fields.Description
		l.send(w, mr)
	}
}

// addNote takes a note, or a discussion on a line.
func (l *Lab) addNote(w http.ResponseWriter, r *http.Request, mr *Request) {
	note := Note{ID: len(mr.Discussions) + 1, Author: Dana, Resolvable: r.PathValue("list") == "discussions"}
	if !l.read(w, r, &note) {
		return
	}
	if at := note.Position; note.Resolvable && (at == nil || at.Diff != mr.Diff || at.Type != "text" || at.OldPath == "" || at.NewPath == "" || at.NewLine == NoSuchLine) {
		refuse(w, http.StatusBadRequest, `400 Bad request - Note {:line_code=>["must be a valid line code"]}`)
		return
	}
	mr.Discussions = append(mr.Discussions, Discussion{!note.Resolvable, []Note{note}})
	w.WriteHeader(http.StatusCreated)
	if note.Resolvable {
		l.send(w, mr.Discussions[note.ID-1])
	} else {
		l.send(w, note)
	}
}
