package ghtest

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
)

// A Talk is what has happened on a pull request. Its lists hold GraphQL's nodes, as JSON.
type Talk struct {
	// Merge has the fields that say whether it can be merged. It can, unless they are given.
	Merge                     string
	Reviews, Comments, Checks []string
	Threads                   []Thread
}

// A Thread is on a line of cart.go.
type Thread struct {
	Line     int
	Resolved bool
	Comments []string
}

// By returns the node of a comment, or with a state that of a review.
func By(login, state, body string) string {
	kind := "User"
	if strings.HasSuffix(login, "bot") {
		kind = "Bot"
	}
	return fmt.Sprintf(`{"author":{"__typename":%q,"login":%q},"state":%q,"body":%q}`, kind, login, state, body)
}

// Job returns the node of a check run of GitHub Actions. One that is still going has no conclusion.
func Job(id int, name, conclusion string) string {
	return fmt.Sprintf(`{"databaseId":%d,"name":%q,"conclusion":%q,"detailsUrl":"%s/actions/runs/8/job/%[1]d"}`, id, name, conclusion, HubURL)
}

// Discuss replaces what has happened on a pull request.
func (h *Hub) Discuss(number int, talk Talk) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.talks[number] = talk
}

// Track has track see each pull request before its status is read. It may put it at its branch's commit, and say what CI makes of that.
func (h *Hub) Track(track func(*Pull, *Talk)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.track = track
}

// cursors are the variables of okstra's own queries.
type cursors struct{ URL, ID, Reviews, Comments, Threads, Checks, Replies string }

// pageSize is less than any that okstra asks for, so that short lists have pages too.
const pageSize = 2

func connection(nodes []string, after string) string {
	from, _ := strconv.Atoi(after) // the first page has no cursor
	to, cursor := min(from+pageSize, len(nodes)), "null"
	if to > from {
		cursor = strconv.Quote(strconv.Itoa(to))
	}
	return fmt.Sprintf(`{"pageInfo":{"hasNextPage":%t,"endCursor":%s},"nodes":[%s]}`, to < len(nodes), cursor, strings.Join(nodes[from:to], ","))
}

func (h *Hub) status(after cursors) string {
	number, _ := strconv.Atoi(path.Base(after.URL))
	if number < 1 || number > len(h.pulls) {
		return "null"
	}
	pull, talk, rollup := &h.pulls[number-1], h.talks[number], "null"
	if h.track != nil {
		h.track(pull, &talk)
	}
	var threads []string
	for i, t := range talk.Threads {
		threads = append(threads, fmt.Sprintf(`{"id":"%d/%d","path":"cart.go","line":%d,"isResolved":%t,"comments":%s}`, number, i, t.Line, t.Resolved, connection(t.Comments, "")))
	}
	if talk.Checks != nil {
		rollup = `{"contexts":` + connection(talk.Checks, after.Checks) + `}`
	}
	return fmt.Sprintf(`{"state":%q,"isDraft":%t,"baseRefName":%q,"headRefOid":%q,%s,"reviews":%s,"comments":%s,"reviewThreads":%s,`+
		`"commits":{"nodes":[{"commit":{"statusCheckRollup":%s}}]}}`,
		cmp.Or(pull.State, "OPEN"), pull.Draft, pull.Base, pull.Commit, cmp.Or(talk.Merge, `"mergeable":"MERGEABLE","mergeStateStatus":"CLEAN"`),
		connection(talk.Reviews, after.Reviews), connection(talk.Comments, after.Comments), connection(threads, after.Threads), rollup)
}

func (h *Hub) replies(after cursors) string {
	var number, thread int
	if _, err := fmt.Sscanf(after.ID, "%d/%d", &number, &thread); err != nil {
		return "null"
	}
	return connection(h.talks[number].Threads[thread].Comments, after.Replies)
}
