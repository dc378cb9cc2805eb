package logs

import (
	"context"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"okstra/internal/store"
	"okstra/internal/sys/disk"
)

func TestFollowKeepsOnlyTheEndOfALogThatIsReplaced(t *testing.T) {
	dir := store.RunDir(t.TempDir())
	write := func(content string) {
		if err := disk.Write(dir.Log("a.b"), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	next, stop := iter.Pull2(Follow(ctx, dir))
	defer stop()
	await := func(ending string) Tail {
		for {
			news, err, ok := next()
			if err != nil || !ok {
				t.Fatalf("the log never ended in %q: %v", ending, err)
			}
			if tail := news["a.b"].Tail; strings.HasSuffix(tail.Text, ending) {
				return tail
			}
		}
	}

	write("first\n")
	if await("first\n").Cut() {
		t.Error("a short log is cut")
	}
	write(strings.Repeat("한 whole line\n", 100_000) + "last\n")
	if tail := await("last\n"); !tail.Cut() || len(tail.Text) > tailBytes || !strings.HasPrefix(tail.Text, "한 whole") {
		t.Errorf("the tail has %d bytes and starts %.20q", len(tail.Text), tail.Text)
	}
	write("short again\n")
	await("short again\n")
}

func TestReadKeepsTheEndOfOneLongLine(t *testing.T) {
	path := t.TempDir() + "/log"
	if err := os.WriteFile(path, []byte("0123456789\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := Read(path, 4).Text; got != "789\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnOpenLogReadsAsOneThatIsOpenedAfresh(t *testing.T) {
	path := t.TempDir() + "/log"
	rapid.Check(t, func(t *rapid.T) {
		file, err := os.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		log, buffer, content := openLog{file: file}, make([]byte, 3*overlap), ""
		var got, want []string
		for i, length := range rapid.SliceOf(rapid.IntRange(0, 4*overlap)).Draw(t, "lengths") {
			if length%7 == 0 {
				content = ""
			}
			content += strconv.Itoa(i) + strings.Repeat(string(rune('!'+i%90)), length) + "\n"
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			got, want = append(got, log.read(buffer).Text), append(want, Read(path, len(buffer)).Text)
		}
		if !slices.Equal(got, want) { // at the end, since an earlier tail must stay as it was
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
