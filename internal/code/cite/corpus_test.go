package cite_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"okstra/internal/code/cite"
	"okstra/internal/secret"
	"okstra/schemas"
)

var corpusDir = flag.String("corpus", "../../..", "the folder whose source files are cited")

const (
	filesOfALanguage = 8
	samplesOfAKind   = 60
)

type source struct {
	path  string
	lines []string
}

func corpus(t *testing.T, dice *rand.Rand) (sources []source) {
	t.Helper()
	paths := map[string][]string{}
	err := fs.WalkDir(os.DirFS(*corpusDir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		paths[filepath.Ext(path)] = append(paths[filepath.Ext(path)], path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for language := range strings.FieldsSeq(".go .sh .md .yaml .css .html .py .js .ts .rs .c") {
		taken := 0
		for _, i := range dice.Perm(len(paths[language])) {
			data, _ := os.ReadFile(filepath.Join(*corpusDir, paths[language][i]))
			if lines := strings.Split(string(data), "\n"); len(lines) > 30 && len(data) < 60_000 && utf8.Valid(data) {
				sources = append(sources, source{paths[language][i], lines})
				if taken++; taken == filesOfALanguage {
					break
				}
			}
		}
	}
	return sources
}

// A sample is a line with something to say, in a file of which the change removed nothing, that line, or everything.
type sample struct {
	schemas.Citation
	source
	other  string // a line that the file does not have
	dice   *rand.Rand
	dir    string
	diff   string
	onDisk []byte
}

func (s *sample) span(n int) []string { return s.lines[s.Line-1 : s.Line-1+n] }

func (s *sample) each(n int, format func(number int, line string) string) {
	var lines []string
	for i, line := range s.span(n) {
		lines = append(lines, format(s.Line+i, line))
	}
	s.Quote = strings.Join(lines, "\n")
}

func (s *sample) remove() {
	s.diff = fmt.Sprintf("diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -%d +%d,0 @@\n-%s\n", s.Line, s.Line-1, s.Quote)
	s.onDisk = []byte(strings.Join(slices.Delete(slices.Clone(s.lines), s.Line-1, s.Line), "\n"))
}

var word = regexp.MustCompile(`\pL{3,}`)

var trueKinds = map[string]func(*sample){
	"exact":         func(*sample) {},
	"a line off":    func(s *sample) { s.Line += 1 + s.dice.IntN(2) },
	"far off":       func(s *sample) { s.each(3, func(_ int, l string) string { return l }); s.Line += 40 },
	"b/ prefix":     func(s *sample) { s.Path = "b/f" },
	"path:line":     func(s *sample) { s.Path, s.Line = fmt.Sprint("f:", s.Line), 0 },
	"path#L":        func(s *sample) { s.Path = fmt.Sprintf("`./f#L%d-L%d`", s.Line, s.Line+2) },
	"absolute path": func(s *sample) { s.Path = s.dir + "/f" },
	"+ marker":      func(s *sample) { s.Quote = "+" + s.Quote },
	"+ markers":     func(s *sample) { s.each(3, func(_ int, l string) string { return "+" + l }) },
	"cat -n":        func(s *sample) { s.each(3, func(n int, l string) string { return fmt.Sprintf("%6d\t%s", n, l) }) },
	"arrow numbers": func(s *sample) { s.each(2, func(n int, l string) string { return fmt.Sprintf("%4d→%s", n, l) }) },
	"grep -n":       func(s *sample) { s.Quote = fmt.Sprintf("%s:%d:%s", filepath.Base(s.path), s.Line, s.Quote) },
	"backticks":     func(s *sample) { s.Quote = "`" + strings.TrimSpace(s.Quote) + "`" },
	"fence":         func(s *sample) { s.Quote = "```text\n" + strings.Join(s.span(2), "\n") + "\n```" },
	"joined lines":  func(s *sample) { s.Quote = strings.Join(strings.Fields(strings.Join(s.span(3), " ")), " ") },
	"a gap":         func(s *sample) { s.Quote += "\n    // ...\n" + s.span(6)[5] },
	"cut short":     func(s *sample) { r := []rune(strings.TrimSpace(s.Quote)); s.Quote = string(r[:len(r)*2/3]) + "…" },
	"a remark":      func(s *sample) { s.Quote += "  // <-- here" },
	"removed":       func(s *sample) { s.remove() },
	"- marker":      func(s *sample) { s.remove(); s.Path, s.Quote = "a/f", "-"+s.Quote },
	"replaced": func(s *sample) {
		s.diff = fmt.Sprintf("diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -%d +%[1]d @@\n-%s\n+%s\n", s.Line, s.other, s.Quote)
		s.Quote = "-" + s.other + "\n+" + s.Quote
	},
	"deleted file": func(s *sample) {
		s.Path = "gone"
		s.diff = fmt.Sprintf("diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1,%d +0,0 @@\n-%s\n",
			len(s.lines), strings.Join(s.lines, "\n-"))
	},
	"Latin-1": func(s *sample) {
		lines := slices.Clone(s.lines)
		lines[s.Line-1] += " caf\xe9"
		s.onDisk, s.Quote = []byte(strings.Join(lines, "\r\n")), s.Quote+" café"
	},
}

var inventedKinds = map[string]func(*sample){
	"another file's line": func(s *sample) { s.Quote = s.other },
	"marked":              func(s *sample) { s.Quote = []string{"+", "-", "12: "}[s.dice.IntN(3)] + s.other },
	"one word changed":    func(s *sample) { s.Quote = strings.Replace(s.Quote, word.FindString(s.Quote), "unchecked", 1) },
	"half true":           func(s *sample) { s.Quote += "\n...\n" + s.other },
	"never removed":       func(s *sample) { s.remove(); s.Quote = "-" + s.other },
	"no such file":        func(s *sample) { s.Path = "b/lib/f" },
	"trivial": func(s *sample) {
		s.Quote = []string{"}", ")", "", "...", "return", "} else {", "+}", "e"}[s.dice.IntN(8)]
	},
	"a common line, far off": func(s *sample) {
		s.onDisk = []byte(strings.Join(s.lines, "\n") + strings.Repeat("\n", 20) + strings.Repeat("if failure != nil {\n", 2))
		s.Quote = "if failure != nil {"
	},
	"a word from far off": func(s *sample) {
		s.Quote, s.Line = word.FindString(s.Quote), (s.Line+len(s.lines)/2)%len(s.lines)+1
		for strings.Contains(strings.Join(s.lines[max(s.Line-4, 0):min(s.Line+3, len(s.lines))], ""), s.Quote) {
			s.Quote += "s"
		}
	},
}

func draw(dice *rand.Rand, sources []source, dir string) *sample {
	pick := func() (source, int) {
		for {
			s := sources[dice.IntN(len(sources))]
			if i := dice.IntN(len(s.lines) - 6); len(word.FindAllString(s.lines[i], 2)) == 2 {
				return s, i
			}
		}
	}
	from, i := pick()
	whole := strings.Join(from.lines, "\n")
	for {
		other, j := pick()
		if words := word.FindAllString(other.lines[j], -1); slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(whole, w) }) {
			return &sample{
				Citation: schemas.Citation{Path: "f", Line: i + 1, Quote: from.lines[i]},
				source:   from, other: other.lines[j], dice: dice, dir: dir, onDisk: []byte(whole),
			}
		}
	}
}

// A true citation is wrong unless it is found, so place-only counts against it. An invented one is wrong if it is found.
func TestAtMostThreeInAHundredAreJudgedWrongly(t *testing.T) {
	dice, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	sources := corpus(t, dice)
	for _, set := range []struct {
		kinds  map[string]func(*sample)
		isTrue bool
	}{{trueKinds, true}, {inventedKinds, false}} {
		wrong, all := 0, len(set.kinds)*samplesOfAKind
		for _, kind := range slices.Sorted(maps.Keys(set.kinds)) {
			before := wrong
			for range samplesOfAKind {
				s := draw(dice, sources, dir)
				set.kinds[kind](s)
				if err := os.WriteFile(filepath.Join(dir, "f"), s.onDisk, 0o600); err != nil {
					t.Fatal(err)
				}
				e := cite.In(dir, "", secret.Scanner{}).After(cite.ChangeOf(s.diff)).Check(s.Citation)
				if found := e.Holds() || e.Check == schemas.CheckRemoved; found != set.isTrue {
					wrong++
					t.Logf("%s, in %s: %s for %.100q", kind, s.path, e.Check, s.Quote)
				}
			}
			if wrong-before > samplesOfAKind/4 {
				t.Errorf("%s: %d of %d are wrong", kind, wrong-before, samplesOfAKind)
			}
		}
		if t.Logf("true: %t; %d of %d are wrong, from %d files", set.isTrue, wrong, all, len(sources)); wrong*100 > all*3 {
			t.Error("that is over 3 %")
		}
	}
}
