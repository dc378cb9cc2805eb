package view

import (
	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/store/search"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/logs"
)

// A Decision is what the operator has asked for. Only the console carries one out.
type Decision interface{ decision() }

// Decisions that change only what is on screen.
type (
	// All is several decisions, in order.
	All []Decision
	// Push goes to a screen, and Back up from one.
	Push struct{ Screen View }
	Back struct{}
	// Open opens a modal. One that is Guarded listens only once typing has paused.
	Open struct {
		Modal   View
		Guarded bool
	}
	// Close closes a modal.
	Close struct{ Modal View }
	// Say shows a remark until the next key, and Confirm for a moment at most.
	Say     struct{ Words string }
	Confirm struct{ Words string }
	// Complain shows an error whole.
	Complain struct{ Err error }
	// Show puts a run on screen, and goes on to the finding called At if it has one.
	Show struct {
		Run Ref
		At  string
	}
	// Attend opens the modal of a need of the run on screen, and Take goes to that of any run, and on through the inbox.
	Attend struct{ Need run.Need }
	Take   struct{ Entry Entry }
	// NewTask goes to the form, and DropForm leaves it and forgets what it holds.
	NewTask  struct{}
	DropForm struct{}
	// Type puts text into the field that has the keyboard.
	Type struct{ Text string }
	// Quit ends the console, asking first if that would stop a run.
	Quit struct{}
)

// Decisions that read a file. Then is given the result, and may decide further.
type (
	// ReadDiff reads the diff that a run's outcome names. Cut says that it is longer than [LongestDiff].
	ReadDiff struct {
		Run  Ref
		Name string
		Then func(unified string, cut bool) Decision
	}
	// ReadLog reads a worker's log as far as it scrolls back. Wrap runs off the console's goroutine.
	ReadLog struct {
		Run    Ref
		Worker string
		Wrap   func(tail logs.Tail, path string) []string
		Then   func(rows []string)
	}
	// ReadReplies brings a task's [Asks] up to date.
	ReadReplies struct{ Task TaskID }
	// Search looks in the findings and reports of every task.
	Search struct {
		Query string
		Then  func(map[TaskID]search.Match)
	}
)

// Decisions for the operator's own tools.
type (
	// EditText takes the text of a field to the editor, and EditCode the code that a run cites.
	EditText struct{ Area *field.Area }
	EditCode struct {
		Run      Ref
		Citation schemas.Citation
	}
	// EditPlan takes the plan that State has published there.
	EditPlan struct {
		Run   Ref
		State run.State
	}
	// Copy puts Text on the clipboard. What names it for the confirmation.
	Copy struct{ What, Text string }
	// Browse opens a run's HTML report.
	Browse struct{ Run Ref }
	// TakeOver puts the operator in a writer's place.
	TakeOver struct {
		Run    Ref
		Worker string
	}
	// Check runs `okstra check` in the terminal.
	Check struct{}
	// Shell opens a shell in a worktree of a run's task. With no Dir, the operator picks one.
	Shell struct {
		Run Ref
		Dir string
	}
)

// LongestDiff is how many bytes of a diff are shown.
const LongestDiff = 4 << 20

// Decisions for the host. Then follows once the host has done it.
type (
	// Send gives a command to a run. A modal that sends stays, with all that was typed, until the host has taken it.
	Send struct {
		Run     Ref
		Command run.Command
		// Draft is the text that the command was written in, if any.
		Draft DraftKey
		Then  Decision
	}
	// Start starts a run, and Resume goes on with one. Either is then shown.
	Start struct {
		Project string
		Request run.Request
		Then    Decision
	}
	Resume struct{ Run Ref }
	// Preview asks what a request would start, and Suggest only for its roster, without a word if it is refused.
	Preview struct {
		Request run.Request
		Then    func(run.Preview) Decision
	}
	Suggest struct {
		Request run.Request
		Then    func(roster []run.Worker)
	}
	// Adopt makes a task of a follow-up.
	Adopt struct {
		Project  string
		FollowUp schemas.FollowUp
	}
	// Ask has a worker reply to a question, which was written in Draft.
	Ask struct {
		Project  string
		Question ask.Question
		Draft    DraftKey
	}
	// Follow says whether a task's pull requests are followed.
	Follow struct {
		Task TaskID
		On   bool
	}
	// Auto says whether a task takes its next steps by itself.
	Auto struct {
		Task TaskID
		On   bool
	}
	// Enqueue has a request wait for its turn, and Dequeue takes its task out of the queue.
	Enqueue struct {
		Project string
		Request run.Request
		Then    Decision
	}
	Dequeue struct{ Task TaskID }
	// Shift moves a queued task by some positions, and StartQueued starts it ahead of its turn.
	Shift struct {
		Task TaskID
		By   int
	}
	StartQueued struct{ Task TaskID }
	// Always makes a teardown that of every later run.
	Always struct{ Teardown run.Teardown }
	// Archive hides a task or shows it again, and Rename gives it another key.
	Archive struct {
		Task     TaskID
		Archived bool
	}
	Rename struct {
		Task TaskID
		To   string
	}
	// Losses asks what Delete would remove.
	Losses struct {
		Task TaskID
		Then func(losses []string) Decision
	}
	Delete struct{ Task TaskID }
	// Trust answers whether a project's commands may run.
	Trust struct{ Allowed bool }
	// Leave quits, with Stop after cancelling the runs that the operator was asked about.
	Leave struct{ Stop bool }
)

func (All) decision()         {}
func (Push) decision()        {}
func (Back) decision()        {}
func (Open) decision()        {}
func (Close) decision()       {}
func (Say) decision()         {}
func (Confirm) decision()     {}
func (Complain) decision()    {}
func (Show) decision()        {}
func (Attend) decision()      {}
func (Take) decision()        {}
func (NewTask) decision()     {}
func (DropForm) decision()    {}
func (Type) decision()        {}
func (Quit) decision()        {}
func (ReadDiff) decision()    {}
func (ReadLog) decision()     {}
func (EditText) decision()    {}
func (Send) decision()        {}
func (Start) decision()       {}
func (Resume) decision()      {}
func (Preview) decision()     {}
func (Suggest) decision()     {}
func (Adopt) decision()       {}
func (Trust) decision()       {}
func (Leave) decision()       {}
func (EditCode) decision()    {}
func (EditPlan) decision()    {}
func (Copy) decision()        {}
func (Browse) decision()      {}
func (TakeOver) decision()    {}
func (Check) decision()       {}
func (Shell) decision()       {}
func (ReadReplies) decision() {}
func (Search) decision()      {}
func (Ask) decision()         {}
func (Follow) decision()      {}
func (Auto) decision()        {}
func (Enqueue) decision()     {}
func (Dequeue) decision()     {}
func (Shift) decision()       {}
func (StartQueued) decision() {}
func (Always) decision()      {}
func (Archive) decision()     {}
func (Rename) decision()      {}
func (Losses) decision()      {}
func (Delete) decision()      {}
