package say

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func forget() {
	memory.Lock()
	defer memory.Unlock()
	memory.recent, memory.older = nil, nil
}

func TestATextIsRememberedByItsIDAndArguments(t *testing.T) {
	cause := errors.New("no disk")
	for _, c := range []struct {
		rule, text string
		want       Sentence
	}{
		{"an argument is as the English has it", F("%q at %.4s, %03d", "a", "3f2a9c", 7), Sentence{"%q at %s, %d", []string{`"a"`, "3f2a", "007"}}},
		{"a numbered argument stands at each of its verbs", F("%[2]s, %[1]v and %[2]s", true, "b"), Sentence{"%s, %s and %s", []string{"b", "true", "b"}}},
		{"a per cent sign is no verb", F("%d%% of %s", 5, "10%s"), Sentence{"%d%% of %s", []string{"5", "10%s"}}},
		{"an error is a text", Errorf("not saved: %w", cause).Error(), Sentence{"not saved: %s", []string{"no disk"}}},
		{"a list is a sentence without words", Join([]string{"a", "b", "c"}, "; "), Sentence{"%s; %s; %s", []string{"a", "b", "c"}}},
		{"a text that is passed on is none", F("%s", "as it is"), Sentence{}},
		{"nor is one that its id would not give back", F("%*d wide", 4, 2), Sentence{}},
	} {
		if got, _ := Made(c.text); !cmp.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.rule, got, c.want)
		}
	}
	if !errors.Is(Errorf("not saved: %w", cause), cause) {
		t.Error("the error has lost its cause")
	}
}

func TestWhatIsStoredGivesEverySentenceBackOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := string(rapid.SliceOf(rapid.Byte()).Draw(t, "a worker's bytes")) + rapid.String().Draw(t, "and words")
		inner := F("it said %s", words)
		type stored struct {
			Texts []string
			Said  Sentences
		}
		before, once := stored{Texts: []string{F("Failed: %s.", Join([]string{inner, inner}, "; ")), inner}}, map[string]bool{}
		if before.Said = Behind(before.Texts, once); len(before.Said) != 3 || Behind(before.Texts, once) != nil {
			t.Fatalf("stored %q", before.Said)
		}
		data, _ := json.Marshal(before)
		forget()
		var after stored
		if err := json.Unmarshal(data, &after); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(before.Said, Behind(after.Texts, nil)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAChangedTextKeepsItsSentenceOnlyIfTheArgumentsChangeAlike(t *testing.T) {
	hide := strings.NewReplacer("hunter2", "[hidden]", "left right", "[hidden]").Replace
	got := Behind(Through(hide, F("Failed: %s.", F("it said %s", "hunter2"))), nil)
	if want := (Sentences{{"Failed: %s.", []string{"it said [hidden]"}}, {"it said %s", []string{"[hidden]"}}}); !cmp.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := Behind(Through(hide, F("It said %s %s.", "left", "right")), nil); got != nil {
		t.Errorf("the halves of a secret are in %q", got)
	}
}

func TestTheMemoryIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	forget()
	used, unused, long := F("used %d", 1), F("unused %d", 1), strings.Repeat("x", mostBytes/16)
	for i := range 24 {
		F("%d: %s", i, long)
		if _, ok := Made(used); !ok {
			t.Fatalf("forgotten after %d", i)
		}
	}
	if _, ok := Made(unused); ok {
		t.Error("nothing is ever forgotten")
	}
}
