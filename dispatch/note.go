package dispatch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

const (
	// noteSignal has a launcher read its note. That of an older okstra ignores it.
	noteSignal = syscall.SIGUSR2
	// notePatience allows for a launcher that is still starting its services.
	notePatience = 30 * time.Second
)

// A Note is a message for a running worker. Shown is what its tile says of it.
type Note struct {
	Message string `json:"message"`
	Shown   string `json:"shown"`
}

func (j Job) notePath() string { return filepath.Join(j.privateDir(), "note.json") }

// Tell passes a note to the job's worker in the best way that its CLI has, and says which. It takes one note at a time.
func (d *Dispatcher) Tell(ctx context.Context, job Job, note Note) run.Delivery {
	ctx, cancel := context.WithTimeout(ctx, notePatience)
	defer cancel()
	path := job.notePath()
	bell, err := newBell(path)
	defer bell.close()
	defer os.Remove(path)
	if err != nil || disk.WriteJSON(path, note) != nil || job.signal(noteSignal) != nil {
		return run.Later // it has ended
	}
	return cmp.Or(run.Delivery(bell.listen(ctx)), run.Later)
}

func (w *watch) takeNote() {
	path := w.job.notePath()
	note, err := disk.ReadJSON[Note](path)
	if err != nil || os.Remove(path) != nil {
		return // the lead has given up
	}
	delivery := run.Later
	switch stream, isWorker := w.output.(workerOutput); {
	case !isWorker || w.over:
	case w.worker.dialogue != nil && w.worker.dialogue.Tell(note.Message):
		delivery = run.InTurn
	case stream.Saves():
		delivery = run.ByContinuing
		w.cut(schemas.FailurePaused, "paused for your note")
	}
	if delivery != run.Later {
		w.tile.show("you   " + note.Shown)
		w.tile.flush()
	}
	ring(path, string(delivery))
}
