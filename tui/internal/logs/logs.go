// Package logs follows the ends of the workers' logs.
//
//	launchers ──append──▶ workers/*.log ──file events──▶ Follow ──newest tails──▶ tiles
//
// It reads only the end of a log, however much was added, so a flood costs no more than a trickle.
package logs

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
)

const (
	// tailBytes fills a zoomed tile on a large screen.
	tailBytes = 16 << 10
	// ScrollbackBytes is how far back a zoomed tile scrolls.
	ScrollbackBytes = 2 << 20
	// A change is shown at once. Those that follow within frameGap are shown together,
	// and within floodGap if the last was more than anyone can read.
	frameGap   = time.Second / 60
	floodGap   = 100 * time.Millisecond
	floodBytes = 4 << 10
)

// A Tail is the end of a log. Its Text is as the file has it, so clean it before drawing.
type Tail struct {
	Text     string
	Size     int64
	Modified time.Time
}

// Cut reports whether the log holds more than the tail.
func (t Tail) Cut() bool { return int64(len(t.Text)) < t.Size }

// Live is what a worker's files say of it now.
type Live struct {
	Tail
	Pulse run.Pulse
}

// Read returns the whole lines among the last limit bytes of a log. A log that is not there is empty.
func Read(path string, limit int) Tail {
	file, err := os.Open(path)
	if err != nil {
		return Tail{}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Tail{}
	}
	return tailOf(string(readEnd(make([]byte, limit), file, info.Size())), info)
}

// readEnd returns as many of the bytes before size as fit in buffer, or none if they cannot all be read.
func readEnd(buffer []byte, file *os.File, size int64) []byte {
	data := buffer[:min(int64(len(buffer)), size)]
	if _, err := file.ReadAt(data, size-int64(len(data))); err != nil {
		return nil
	}
	return data
}

// tailOf leaves out the first line of a log's end, which may be only a part of one.
func tailOf(end string, log os.FileInfo) Tail {
	if _, whole, _ := strings.Cut(end, "\n"); int64(len(end)) < log.Size() && whole != "" {
		end = whole
	}
	return Tail{Text: end, Size: log.Size(), Modified: log.ModTime()}
}

// Follow yields every worker that has files in dir, and then those whose files change, until ctx ends or an error is yielded.
func Follow(ctx context.Context, dir store.RunDir) iter.Seq2[map[string]Live, error] {
	return func(yield func(map[string]Live, error) bool) {
		watcher, err := disk.Watch(dir.Workers())
		if err != nil {
			yield(nil, err)
			return
		}
		defer watcher.Close()
		f := follower{dir: dir, known: map[string]Live{}, changed: map[string]bool{}, open: map[string]*openLog{}, buffer: make([]byte, tailBytes)}
		defer f.closeAll()
		f.markAll()
		var due time.Time
		for {
			var rested <-chan time.Time // only for a change that has to wait, since each waking costs
			if rest := time.Until(due); rest > 0 && len(f.changed) > 0 {
				rested = time.After(rest)
			} else if news, gap := f.read(); len(news) > 0 {
				if due = time.Now().Add(gap); !yield(news, nil) {
					return
				}
			}
			select {
			case event := <-watcher.Events:
				if f.changed[event.Name] = true; event.Op != fsnotify.Write { // the name may be another file's now
					f.close(event.Name)
				}
			case <-watcher.Errors: // events were lost
				f.markAll()
			case <-rested:
			case <-ctx.Done():
				return
			}
		}
	}
}

type follower struct {
	dir     store.RunDir
	known   map[string]Live
	changed map[string]bool
	open    map[string]*openLog
	buffer  []byte
}

func (f follower) tail(path string) Tail {
	if f.open[path] == nil {
		file, err := os.Open(path)
		if err != nil {
			return Tail{}
		}
		f.open[path] = &openLog{file: file}
	}
	return f.open[path].read(f.buffer)
}

func (f follower) close(path string) {
	if log := f.open[path]; log != nil {
		log.file.Close()
		delete(f.open, path)
	}
}

func (f follower) closeAll() {
	for path := range f.open {
		f.close(path)
	}
}

func (f follower) markAll() {
	f.closeAll()
	entries, _ := os.ReadDir(f.dir.Workers())
	for _, entry := range entries {
		f.changed[filepath.Join(f.dir.Workers(), entry.Name())] = true
	}
}

// read returns the workers whose files have changed, and how long to rest before reading again.
func (f follower) read() (map[string]Live, time.Duration) {
	news, gap := map[string]Live{}, frameGap
	for path := range f.changed {
		worker := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		live := f.known[worker]
		switch path {
		case f.dir.Log(worker):
			before := live.Size
			if live.Tail = f.tail(path); before > 0 && (live.Size < before || live.Size > before+floodBytes) {
				gap = floodGap
			}
		case f.dir.Pulse(worker):
			live.Pulse, _ = disk.ReadJSON[run.Pulse](path) // it is removed once it has no more to say
		default:
			continue
		}
		f.known[worker], news[worker] = live, live
	}
	clear(f.changed)
	return news, gap
}

// overlap is how much of what is known of a log is read again, to see that the log has only grown.
const overlap = 64

// An openLog is a log that is being followed. A new line costs a read of that line, and no copy of those before it.
type openLog struct {
	file *os.File
	// end is the last of the log's size bytes. It is only ever added to, so the tails that share it stay as they are.
	end  *strings.Builder
	size int64
}

// read returns the log's tail, through a buffer that is as long as a tail.
func (l *openLog) read(buffer []byte) Tail {
	info, err := l.file.Stat()
	if err != nil {
		return Tail{}
	}
	if !l.extend(buffer, info.Size()) {
		data := readEnd(buffer, l.file, info.Size())
		l.end = &strings.Builder{}
		l.end.Grow(len(data) + len(buffer))
		l.end.Write(data)
	}
	l.size = info.Size()
	end := l.end.String()
	return tailOf(end[max(len(end)-len(buffer), 0):], info)
}

// extend adds what the log has gained, and reports whether that is all there was to do.
func (l *openLog) extend(buffer []byte, size int64) bool {
	if l.end == nil {
		return false
	}
	known, gain := min(l.end.Len(), overlap), size-l.size
	if gain < 0 || gain > int64(min(l.end.Cap()-l.end.Len(), len(buffer)-known)) {
		return false
	}
	data := readEnd(buffer[:known+int(gain)], l.file, size)
	if len(data) != known+int(gain) || !strings.HasSuffix(l.end.String(), string(data[:known])) {
		return false
	}
	l.end.Write(data[known:])
	return true
}
