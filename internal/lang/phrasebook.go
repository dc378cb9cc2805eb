package lang

import (
	"slices"
	"strings"
	"sync"

	"okstra/internal/lang/say"
)

// Stored begins the key of a stored text whose English means something else on the console's screens.
const Stored = "stored|"

// Stored reports whether e translates a text of the lead's, and returns the English of that text.
func (e Entry) Stored() (english string, ok bool) {
	return strings.TrimPrefix(e.English, Stored), e.File != "console.yaml" && e.File != "names.yaml"
}

// A Phrase is a format of the lead's, and its translation. Its verb %v stands for okstra's own words, and any other for a text that is kept.
type Phrase struct{ English, Translation say.Form }

// Own reports whether the phrase's argument i is okstra's own words.
func (p Phrase) Own(i int) bool { return p.English.Verbs[i] == "%v" }

// Fill returns the translation, with args in the order of the English.
func (p Phrase) Fill(args []string) string {
	ordered := make([]string, len(p.Translation.Takes))
	for i, from := range p.Translation.Takes {
		ordered[i] = args[from]
	}
	return say.Fill(p.Translation.ID, ordered)
}

// A Phrasebook is the part of a catalogue that holds the lead's texts. Its reader must not change it.
type Phrasebook struct {
	// Plain has the texts without arguments.
	Plain map[string]string
	// Phrases has those of the others that can be found again in a line of English.
	Phrases []Phrase
	byID    map[string]Phrase
}

// Phrasebook returns the language's, which for English is nil.
func (l Language) Phrasebook() *Phrasebook {
	if l != Korean {
		return nil
	}
	return koreanPhrases()
}

var koreanPhrases = sync.OnceValue(func() *Phrasebook { return NewPhrasebook(Korean.Entries()) })

// NewPhrasebook returns the phrasebook of a catalogue.
func NewPhrasebook(entries []Entry) *Phrasebook {
	b := &Phrasebook{Plain: map[string]string{}, byID: map[string]Phrase{}}
	for _, e := range entries {
		english, held := e.Stored()
		kind, token, _ := strings.Cut(english, "|")
		switch {
		case held && strings.Contains(english, "%"):
			p := Phrase{say.Parse(english), say.Parse(e.Text)}
			if _, taken := b.byID[p.English.ID]; !taken || e.File != "released.yaml" {
				b.byID[p.English.ID] = p
			}
			if e.File != "pieces.yaml" && !strings.Contains(english, "\n") {
				b.Phrases = append(b.Phrases, p)
			}
		case held:
			b.Plain[english] = e.Text
		case strings.HasPrefix(kind, "schemas.") && b.Plain[token] == "": // a status or a class reads as it does on the screens
			b.Plain[token] = e.Text
		}
	}
	return b
}

// Text returns the translation of a text without arguments. Here and in Phrase, the line of a clause serves it with a full stop too.
func (b *Phrasebook) Text(english string) (string, bool) {
	if translation, ok := b.Plain[english]; ok || !strings.HasSuffix(english, ".") {
		return translation, ok
	}
	translation, ok := b.Plain[strings.TrimSuffix(english, ".")]
	return translation + ".", ok
}

// Phrase returns the one with id. An id without words needs no line in the catalogue: it holds okstra's own texts
// together, but for numbers, quotes and what it puts in backticks.
func (b *Phrasebook) Phrase(id string) (Phrase, bool) {
	if p, ok := b.byID[id]; ok {
		return p, true
	}
	if p, ok := b.byID[strings.TrimSuffix(id, ".")]; ok || !say.Wordless(id) {
		p.Translation.ID += "."
		return p, ok
	}
	var form say.Form
	for i, literal := range strings.Split(strings.ReplaceAll(id, "%%", ""), "%")[1:] {
		form.Verbs, form.Takes = append(form.Verbs, "%v"), append(form.Takes, i)
		if !strings.HasPrefix(literal, "s") || strings.HasPrefix(literal, "s`") {
			form.Verbs[i] = "%s"
		}
	}
	form.ID = id
	return Phrase{form, form}, true
}

// A Wording words the lead's texts by their ids.
type Wording struct {
	Book *Phrasebook
	// Said has the sentences that a run has stored, by their English. Those that the process has made count too.
	Said map[string]say.Sentence
	// Foreign reports whether a user or a worker wrote a text. That is never looked up.
	Foreign func(string) bool
	// Otherwise, if set, words a text that has no id.
	Otherwise func(string) string
}

// Of words a text, or returns it as it is.
func (w Wording) Of(text string) string {
	if text == "" || w.Foreign(text) {
		return text
	}
	worded := w.byID(text)
	if worded == text { // it may be a sentence that has lost its full stop to become a clause
		worded = strings.TrimSuffix(w.byID(text+"."), ".")
	}
	if worded == text && w.Otherwise != nil {
		return w.Otherwise(text)
	}
	return worded
}

func (w Wording) byID(text string) string {
	if translation, ok := w.Book.Text(text); ok {
		return translation
	}
	s, ok := w.Said[text]
	if !ok {
		if s, ok = say.Made(text); !ok {
			return text
		}
	}
	p, ok := w.Book.Phrase(s.ID)
	if !ok || len(s.Args) != len(p.English.Verbs) {
		return text
	}
	args := slices.Clone(s.Args)
	for i, arg := range args {
		if p.Own(i) && len(arg) < len(text) {
			args[i] = w.Of(arg)
		}
	}
	return p.Fill(args)
}
