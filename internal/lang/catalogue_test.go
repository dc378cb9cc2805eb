package lang

import (
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"okstra/internal/lang/say"
)

func catalogue(t *testing.T) []Entry {
	entries, err := readEntries()
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

// fileFor names the file that holds a key which the code asks for.
func fileFor(key string) string {
	if strings.Contains(key, "|") {
		return "names.yaml"
	}
	return "console.yaml"
}

func TestEveryTextThatTheCodeAsksForHasItsKorean(t *testing.T) {
	missing := maps.Clone(projectSource(t).asked)
	for _, e := range catalogue(t) {
		delete(missing, e.English)
	}
	for _, key := range slices.Sorted(maps.Keys(missing)) {
		t.Errorf("%s has no Korean; add this line to internal/lang/ko/%s:\n%q: \"…\"", missing[key], fileFor(key), key)
	}
}

// The console's own tests find a single word, but only on the screens that they draw.
func TestTheConsoleHasNoSentenceOutsideTheCatalogue(t *testing.T) {
	neverDrawn := []string{"A new task.", "Test of ", "the console cannot carry out a %T"}
	s, sentence := projectSource(t), regexp.MustCompile(`[A-Za-z]{2}[.,:;]? [A-Za-z]{2}`)
	for place, words := range s.unasked {
		if sentence.MatchString(words) && !strings.HasPrefix(words, "okstra ") && !slices.Contains(neverDrawn, words) {
			t.Errorf("%s: %q would be English on a Korean screen; word it with env.T", s.places.Position(place), words)
		}
	}
}

// The other files hold the lead's sentences, which the tests of package say look for.
func TestNoTextOfTheConsoleIsUnused(t *testing.T) {
	s := projectSource(t)
	for _, e := range catalogue(t) {
		kind, _, named := strings.Cut(e.English, "|")
		open := named && s.kinds[kind] != "" && s.constants[kind] == nil && kind != "profile" // the code cannot say which tokens come
		if e.File == fileFor(e.English) && s.asked[e.English] == "" && !open {
			t.Errorf("no code asks for %q; delete line %d of internal/lang/ko/%s", e.English, e.Line, e.File)
		}
	}
}

func TestATextHasOneKorean(t *testing.T) {
	first := map[string]Entry{}
	for _, e := range catalogue(t) {
		if other, ok := first[e.English]; ok && other.Text != e.Text {
			t.Errorf("%q differs between %s:%d and %s:%d; keep one, or tell the meanings apart with Name", e.English, other.File, other.Line, e.File, e.Line)
		}
		first[e.English] = e
	}
}

func TestATranslationTakesTheArgumentsOfItsKey(t *testing.T) {
	for _, e := range catalogue(t) {
		if e.Text == "" || strings.Contains(e.Text, "${") {
			t.Errorf("%s:%d: the Korean of %q is empty, or has a ${, which the library reads as a variable", e.File, e.Line, e.English)
		}
		if want, got := verbs(e.English), verbs(e.Text); !maps.Equal(want, got) {
			t.Errorf("%s:%d: %q takes %v, and its Korean %v; to reorder them, write %%[2]s", e.File, e.Line, e.English, want, got)
		}
	}
}

var verb = regexp.MustCompile(`%[-+# 0-9.]*(?:\[(\d+)\])?([a-zA-Z%]|)`)

// verbs returns the verb of each argument of a format, by its number.
func verbs(format string) map[int]string {
	byArgument, n := map[int]string{}, 0
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		if match[2] == "%" {
			continue
		}
		if n++; match[1] != "" {
			n, _ = strconv.Atoi(match[1])
		}
		byArgument[n] = match[2]
	}
	return byArgument
}

func TestTheSourceIsReadForEachWayOfAsking(t *testing.T) {
	s := projectSource(t)
	for way, key := range map[string]string{
		"T": "Not done", "N": "%d need you", "a conversion": "On this screen", "a parameter": "auto off", "a named field": "What should they know?",
		"a row of a table": "Show the keys", "a constant": "schemas.Status|blocked", "a literal token": "tile|repair", "a profile": "run.Phase|ship",
	} {
		if s.asked[key] == "" {
			t.Errorf("%q, which is asked for through %s, was not found", key, way)
		}
	}
}

var update = flag.Bool("update", false, "add the catalogue's ids to those of the releases")

// A stored run names its sentences by their ids, so one that a release had must stay when the English is reworded.
func TestEveryIDOfAReleaseKeepsItsKorean(t *testing.T) {
	const path = "testdata/released-ids.txt"
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	has := map[string]bool{}
	for _, e := range catalogue(t) {
		if english, held := e.Stored(); held && e.File != "refusals.yaml" {
			has[strconv.Quote(say.Parse(english).ID)+"\n"] = true
		}
	}
	for id := range strings.Lines(string(content)) {
		if !has[id] {
			t.Errorf("a release may have stored %s; put its line back, in internal/lang/ko/released.yaml", strings.TrimSpace(id))
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(path, []byte(strings.Join(slices.Sorted(maps.Keys(has)), "")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
