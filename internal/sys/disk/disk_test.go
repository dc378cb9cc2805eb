package disk

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestAReaderNeverSeesAPart(t *testing.T) {
	const size = 64 << 10
	path := filepath.Join(t.TempDir(), "new", "file")
	var group sync.WaitGroup
	for _, letter := range []byte("abcd") {
		group.Go(func() {
			for range 20 {
				written := Write(path, bytes.Repeat([]byte{letter}, size))
				data, err := os.ReadFile(path)
				if err := errors.Join(written, err); err != nil || len(data) != size || bytes.Count(data, data[:1]) != size {
					t.Errorf("read %d bytes, %v", len(data), err)
				}
			}
		})
	}
	group.Wait()
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	taken := filepath.Join(dir, "taken")
	if err := WriteSynced(filepath.Join(taken, "inside"), nil); err != nil {
		t.Fatal(err)
	}
	err := Write(taken, []byte("x"))
	if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), taken) || len(left) != 1 {
		t.Errorf("%v, left %v", err, left)
	}
}

func TestJSON(t *testing.T) {
	path := filepath.Join(t.TempDir(), "value.json")
	if _, err := ReadJSON[int](path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("missing: %v", err)
	}
	if err := WriteJSON(path, 7); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadJSON[int](path); got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	if _, err := ReadJSON[string](path); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("wrong type: %v", err)
	}
}

func TestARelativeXDGPathIsIgnored(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("XDG_CONFIG_HOME", "/elsewhere")
	t.Setenv("XDG_STATE_HOME", "relative")
	if ConfigHome() != "/elsewhere/okstra" || StateHome() != "/home/me/.local/state/okstra" {
		t.Errorf("%s, %s", ConfigHome(), StateHome())
	}
}
