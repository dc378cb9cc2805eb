// Package keys holds every key binding of the console in one table. The key
// line, the help and the manual are all drawn from it.
package keys

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/lang"
)

// A Binding is something that the operator can ask for by key.
type Binding int

// The bindings, in the order of the help.
const (
	Help Binding = iota
	Inbox
	Back
	Quit
	Interrupt
	Move
	Sideways

	Open
	Runs
	New
	Search
	Filter
	Projects
	Queue
	Shift
	Follow
	Archive
	Rename
	Delete

	Zoom
	Pane
	Votes
	Retry
	Stop
	Note
	TakeOver
	Flip
	Next
	Onward
	Auto
	Recheck
	Plan
	Diff
	FollowUps
	Lines

	Edit
	Ask
	Waive
	Mend
	Copy
	Browse
	Shell

	Send
	Choose
	Pick
	Tick
	Read
	Stance
	Skip

	Approve
	EditPlan
	Address
	Revise
	Reject
	Yes
	Keep
	Clean
	Always
	Cancel
	Detach

	Field
	Choice
	Model
	NewLine
	Editor
	Audience
)

// The mouse wheel goes by these names among the keys.
const (
	WheelUp   = "wheelup"
	WheelDown = "wheeldown"
)

// An Entry describes a binding.
type Entry struct {
	// Section starts a new part of the help.
	Section lang.Key
	// Shown is how the keys are written for the operator, and Names is how they arrive.
	Shown string
	Names []string
	// Label is for the key line, and Help for the help and the manual.
	Label, Help lang.Key
}

// Table describes each [Binding].
var Table = [...]Entry{
	Help:      {"Everywhere", "?", on("?"), "help", "Show the keys"},
	Inbox:     {"", "i", on("i"), "inbox", "List what waits for you, in every task; enter goes through them in turn"},
	Back:      {"", "esc", on("esc"), "back", "Go back, or leave a decision for later"},
	Quit:      {"", "q", on("q"), "quit", "Quit, asking first if runs are live"},
	Interrupt: {"", "ctrl+c", on("ctrl+c"), "quit", "Quit; a second time, stop the workers and quit"},
	Move: {
		"", "↑↓", on("up", "down", "k", "j", "pgup", "pgdown", "home", "end", WheelUp, WheelDown),
		"move", "Move or scroll; also j, k, pgup, pgdown, home, end and the wheel",
	},
	Sideways: {"", "←→", on("left", "right", "shift+tab", "tab"), "switch", "Go to another tile, tab, finding or file; also tab"},

	Open:     {"Home and lists", "enter", on("enter"), "open", "Open the selected row"},
	Runs:     {"", "h", on("h"), "runs", "List the task's runs and their reports"},
	New:      {"", "n", on("n"), "new task", "Start a new task"},
	Search:   {"", "/", on("/"), "search", "Search keys, titles, task types, findings and reports"},
	Filter:   {"", "tab", on("tab", "shift+tab"), "filter", "Show all tasks, those in one state, or the archived"},
	Projects: {"", "p", on("p"), "project", "Show the tasks of all your projects, or of one"},
	Queue:    {"", "u", on("u"), "queue", "Queue a new task or a task's next step, or take it out of the queue"},
	Shift:    {"", "+-", on("+", "-"), "reorder", "Move a queued task up or down"},
	Follow:   {"", "f", on("f"), "follow", "Follow the pull request and push up to 3 repairs unasked, or stop that"},
	Archive:  {"", "z", on("z"), "archive", "Archive the task, or bring it back"},
	Rename:   {"", "r", on("r"), "rename", "Give the task another key"},
	Delete:   {"", "x", on("x"), "delete", "Delete the task, after a list of what would be lost"},

	Zoom:      {"A run", "enter", on("enter"), "zoom", "Read the selected worker's output, with scrollback"},
	Pane:      {"", "f", on("f"), "pane", "Go to the worker's tmux or cmux pane"},
	Votes:     {"", "v", on("v"), "votes", "Show findings by workers; enter opens a finding"},
	Retry:     {"", "r", on("r"), "retry", "Try the selected worker again"},
	Stop:      {"", "x", on("x"), "stop", "Stop the selected worker, or a command that is running"},
	Note:      {"", "n", on("n"), "note", "Write a note to the selected worker, or to all"},
	TakeOver:  {"", "h", on("h"), "take over", "Open the selected writer's conversation, and go on by hand"},
	Flip:      {"", "t", on("t"), "tiles", "Flip between the report and the tiles"},
	Next:      {"", "s", on("s"), "start", "Start the next step, or resume a run that has not finished"},
	Onward:    {"", "o", on("o"), "go on", "Go on to the next step when a re-run is offered first"},
	Auto:      {"", "g", on("g"), "auto", "Have okstra take each next step until it needs you, or stop that"},
	Recheck:   {"", "r", on("r"), "recheck", "On a report, run its checks again, with no worker"},
	Plan:      {"", "p", on("p"), "plan", "Read the plan"},
	Diff:      {"", "d", on("d"), "diff", "Read the diff, with findings at their lines"},
	FollowUps: {"", "u", on("u"), "follow-ups", "Make tasks of the report's follow-ups"},
	Lines:     {"", "l", on("l"), "PROGRESS lines", "Flip the feed between sentences and the PROGRESS lines"},

	Edit:   {"A report, a finding or a diff", "e", on("e"), "edit", "Open the code in $VISUAL or $EDITOR, at its line"},
	Ask:    {"", "a", on("a"), "ask", "Ask a worker about it, and read earlier replies"},
	Waive:  {"", "w", on("w"), "waive", "Go on in spite of a blocking finding, with a reason"},
	Mend:   {"", "m", on("m"), "fix", "Hand findings of a review to a new fix"},
	Copy:   {"", "c", on("c"), "copy", "Copy the finding, the report or one of its commands"},
	Browse: {"", "b", on("b"), "browser", "Open the HTML report"},
	Shell:  {"", "!", on("!"), "shell", "Open a shell in one of the task's worktrees"},

	Send:   {"A question", "enter", on("enter"), "send", "Send the selected option, or what you typed"},
	Choose: {"", "↑↓", on("up", "down"), "choose", "Select an option"},
	Pick:   {"", "1-9", on("1", "2", "3", "4", "5", "6", "7", "8", "9"), "pick", "Select an option by its number"},
	Tick:   {"", "space", on("space"), "tick", "Tick an option, where several may be picked"},
	Read:   {"", "pgup/pgdown", on("pgup", "pgdown", WheelUp, WheelDown), "scroll", "Scroll the question; also the wheel"},
	Stance: {"", "tab", on("tab", "shift+tab"), "answer as", "Answer, accept the risk, request a revision, or reject"},
	Skip:   {"", "ctrl+s", on("ctrl+s"), "go on without", "Let a live run go on without the answer"},

	Approve:  {"Decisions", "a", on("a"), "approve", "Approve the plan, after a confirmation"},
	EditPlan: {"", "e", on("e"), "edit", "Edit the plan in $VISUAL or $EDITOR"},
	Address:  {"", "o", on("o"), "fix objections", "Have what the planners object to rewritten"},
	Revise:   {"", "r", on("r"), "revise", "Request a revision of the plan, with a note"},
	Reject:   {"", "x", on("x"), "reject", "Reject the plan"},
	Yes:      {"", "y", on("y"), "yes", "Confirm an approval or a deletion, or trust the project's commands"},
	Keep:     {"", "k", on("k"), "keep", "Keep the panes that are left when a run ends"},
	Clean:    {"", "c", on("c"), "clean", "Close those panes"},
	Always:   {"", "a", on("a"), "always", "Make that choice for every later run too"},
	Cancel:   {"", "s", on("s"), "stop the workers", "On quitting, stop the workers"},
	Detach:   {"", "l", on("l"), "leave them running", "On quitting, leave the runs going"},

	Field:    {"Forms and text", "tab", on("tab", "shift+tab", "up", "down"), "next field", "Go to the next field; also up and down"},
	Choice:   {"", "←→", on("left", "right"), "change", "Change a choice"},
	Model:    {"", "ctrl+n", on("ctrl+n"), "model", "Take the next model of a worker's provider"},
	NewLine:  {"", "ctrl+j", on("ctrl+j", "alt+enter", "shift+enter"), "new line", "Start a new line; also alt+enter and shift+enter"},
	Editor:   {"", "ctrl+o", on("ctrl+o"), "editor", "Write the text in $VISUAL or $EDITOR"},
	Audience: {"", "tab", on("tab", "shift+tab"), "to all", "Send a note to all workers, or to the selected one"},
}

func on(names ...string) []string { return names }

// Matches reports whether the key called name is one of b's.
func (b Binding) Matches(name string) bool { return slices.Contains(Table[b].Names, name) }

// String returns b's keys as the operator reads them.
func (b Binding) String() string { return Table[b].Shown }

// Direction returns -1 for a key that goes back or up, and 1 for any other.
func Direction(name string) int {
	switch name {
	case "up", "k", "pgup", "home", "left", "shift+tab", "+", WheelUp:
		return -1
	default:
		return 1
	}
}

// With a Korean input method on, a key gives the jamo that the 2-set layout has there.
var (
	jamo  = []rune("ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ")
	latin = []rune("qwertyuiopasdfghjklzxcvbnm")
)

// Name returns the name under which the table knows a key.
func Name(key tea.KeyPressMsg) string {
	name := []rune(key.String())
	if last := len(name) - 1; last >= 0 {
		if i := slices.Index(jamo, name[last]); i >= 0 {
			name[last] = latin[i]
		}
	}
	return string(name)
}
