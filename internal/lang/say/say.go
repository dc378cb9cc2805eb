// Package say makes the lead's sentences. Each is a plain English string, as prompts, JSON and PROGRESS lines need it, and
// the package remembers the id and the arguments that made it. Whoever stores a text stores [Behind] it too, so that
// it can be drawn in another language later, with no reading of English. A fixed literal is its own id, and needs no call.
package say

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// A Sentence is what made a text. An argument is a string as the English has it, and may be the text of another sentence.
type Sentence struct {
	// ID is the format, as [Form.ID] has it.
	ID   string   `json:"id"`
	Args []string `json:"args"`
}

// English returns the text that s made.
func (s Sentence) English() string { return Fill(s.ID, s.Args) }

// Say returns the text of s, and remembers it.
func (s Sentence) Say() string {
	english := s.English()
	note(english, s)
	return english
}

// F is [fmt.Sprintf] for a text that a person is shown.
func F(format string, args ...any) string {
	english := fmt.Sprintf(format, args...)
	note(english, sentence(format, args))
	return english
}

// Errorf is [fmt.Errorf] for an error that a person is shown.
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	note(err.Error(), sentence(format, args))
	return err
}

// Join is [strings.Join] for texts that a person is shown. The separator has no words.
func Join(texts []string, separator string) string {
	english := strings.Join(texts, separator)
	if len(texts) > 1 {
		note(english, Sentence{"%s" + strings.Repeat(strings.ReplaceAll(separator, "%", "%%")+"%s", len(texts)-1), append([]string{}, texts...)})
	}
	return english
}

// Through returns change(text). That is still a sentence if it is what comes of changing the id and each argument, as when secrets are hidden.
func Through(change func(string) string, text string) string {
	changed := change(text)
	if changed == text {
		return text
	}
	if s, ok := Made(text); ok {
		args := make([]string, len(s.Args))
		for i, arg := range s.Args {
			args[i] = Through(change, arg)
		}
		note(changed, Sentence{change(s.ID), args})
	}
	return changed
}

var verb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+# 0-9.]*(?:\[(\d+)\])?[a-zA-Z%]`) })

// A Form is a format taken apart.
type Form struct {
	// Literals has the text before each verb, and then that after the last.
	Literals []string
	// Verbs has the verbs, less their numbers, and Takes the index of each one's argument.
	Verbs []string
	Takes []int
	// ID is the format with %d for a number, %q for a quote, and %s for any other argument.
	ID string
}

// Parse takes a format apart.
func Parse(format string) Form {
	f, from, next := Form{Literals: []string{""}}, 0, 0
	var id strings.Builder
	for _, at := range verb().FindAllStringSubmatchIndex(format, -1) {
		before, v := format[from:at[0]], format[at[0]:at[1]]
		f.Literals[len(f.Verbs)] += before
		id.WriteString(before)
		if from = at[1]; at[2] >= 0 {
			number, _ := strconv.Atoi(format[at[2]:at[3]])
			next, v = number-1, format[at[0]:at[2]-1]+v[len(v)-1:]
		}
		switch letter := v[len(v)-1:]; letter {
		case "%":
			f.Literals[len(f.Verbs)] += "%"
			id.WriteString("%%")
			continue
		case "d", "q":
			id.WriteString("%" + letter)
		default:
			id.WriteString("%s")
		}
		f.Literals, f.Verbs, f.Takes, next = append(f.Literals, ""), append(f.Verbs, v), append(f.Takes, next), next+1
	}
	f.Literals[len(f.Verbs)] += format[from:]
	f.ID = id.String() + format[from:]
	return f
}

// Fill returns the text of an id with args in the place of its verbs.
func Fill(id string, args []string) string {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(id, "%")
		text.WriteString(before)
		switch {
		case !found || after == "":
			return text.String()
		case after[0] == '%':
			text.WriteByte('%')
		case len(args) > 0:
			text.WriteString(args[0])
			args = args[1:]
		}
		id = after[1:]
	}
}

// forms has the formats that the code has used.
var forms sync.Map

func sentence(format string, args []any) Sentence {
	if len(args) == 0 {
		return Sentence{}
	}
	known, ok := forms.Load(format)
	if !ok {
		known, _ = forms.LoadOrStore(format, Parse(format))
	}
	f, _ := known.(Form)
	s := Sentence{f.ID, make([]string, len(f.Verbs))}
	for i, v := range f.Verbs {
		if f.Takes[i] < 0 || f.Takes[i] >= len(args) {
			return Sentence{}
		}
		if text, ok := args[f.Takes[i]].(string); ok && v == "%s" {
			s.Args[i] = text
		} else {
			s.Args[i] = fmt.Sprintf(strings.Replace(v, "w", "v", 1), args[f.Takes[i]])
		}
	}
	return s
}

// Wordless reports whether an id has no letter but its verbs.
func Wordless(id string) bool { return !strings.ContainsFunc(Fill(id, nil), unicode.IsLetter) }
