package dispatch

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestALogIsReadOnceThoughItIsCut(t *testing.T) {
	reader := LogReader{Path: filepath.Join(t.TempDir(), "alpha.log")}
	defer reader.Close()
	var wrote, read strings.Builder
	for i := range 2 * maxLog / keptLog {
		lines, err := reader.Next()
		if read.Write(lines); err != nil {
			t.Fatal(err)
		}
		batch := strings.Repeat(strings.Repeat("same ", 200)+"\n", keptLog/1000) + fmt.Sprint("batch ", i)
		Log(reader.Path, batch)
		wrote.WriteString(batch + "\n")
	}
	lines, err := reader.Next()
	if read.Write(lines); err != nil || read.String() != wrote.String() {
		t.Errorf("read %d bytes of %d: %v", read.Len(), wrote.Len(), err)
	}
}
