package say

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
	"unicode/utf8"
)

// The process remembers the sentences that it has made or read. When the recent ones fill mostBytes, it forgets
// those that have not been used since the last time. A text whose sentence is forgotten stays English.
const (
	mostBytes  = 16 << 20
	entryBytes = 128
)

var memory struct {
	sync.Mutex
	recent, older map[string]Sentence
	size          int
}

// note remembers s, unless it does not come to english. So all of a sentence's arguments can be read in its text.
func note(english string, s Sentence) {
	if len(s.Args) == 0 || slices.Contains(s.Args, english) || s.English() != english {
		return
	}
	if !utf8.ValidString(english) { // JSON will have it so
		Through(func(text string) string { return string([]rune(text)) }, keep(english, s))
	}
	keep(english, s)
}

func keep(english string, s Sentence) string {
	memory.Lock()
	defer memory.Unlock()
	if memory.recent == nil || memory.size > mostBytes {
		memory.recent, memory.older, memory.size = map[string]Sentence{}, memory.recent, 0
	}
	if _, known := memory.recent[english]; !known {
		memory.size += 2*len(english) + entryBytes
	}
	memory.recent[english] = s
	return english
}

// Made returns the sentence that made text, if this process has made or read it.
func Made(text string) (Sentence, bool) {
	memory.Lock()
	s, recent := memory.recent[text]
	older, known := memory.older[text]
	memory.Unlock()
	if known && !recent {
		s = older
		keep(text, s)
	}
	return s, recent || known
}

// Sentences are stored beside the texts that they made.
type Sentences []Sentence

// UnmarshalJSON also remembers them, so that a text which is quoted from one run in another brings its sentence along.
func (all *Sentences) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*[]Sentence)(all))
	for _, s := range *all {
		s.Say()
	}
	return err
}

// Behind returns the sentences of the strings in value's JSON, and of their arguments in turn.
// It leaves out the texts in stored, which may be nil, and adds the others to it.
func Behind(value any, stored map[string]bool) Sentences {
	if stored == nil {
		stored = map[string]bool{}
	}
	var all Sentences
	var add func(text string)
	add = func(text string) {
		s, ok := Made(text)
		if !ok { // it may be a sentence that has lost its full stop to become a clause
			text += "."
			s, ok = Made(text)
		}
		if ok && !stored[text] {
			all, stored[text] = append(all, s), true
			for _, arg := range s.Args {
				add(arg)
			}
		}
	}
	data, _ := json.Marshal(value) // whoever stores value reports that
	for tokens := json.NewDecoder(bytes.NewReader(data)); ; {
		token, err := tokens.Token()
		if err != nil {
			return all
		}
		if text, ok := token.(string); ok {
			add(text)
		}
	}
}
