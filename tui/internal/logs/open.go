package logs

import (
	"os"
	"strings"
)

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
