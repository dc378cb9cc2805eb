// Package lang words okstra's own texts in the operator's language. The English text stays in the
// code and is the key of its translation in the catalogue, the folder ko. What users and workers
// wrote is only ever an argument, so it is never looked up.
package lang

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

// A Language is one that okstra has texts in. The zero value is English.
type Language string

// The languages.
const (
	English Language = ""
	Korean  Language = "ko"
)

// Named returns the language of a name such as ko, ko_KR.UTF-8 or Korean. It is English for any without a catalogue.
func Named(name string) Language {
	if end := strings.IndexAny(name, "_-.@"); end >= 0 {
		name = name[:end]
	}
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "ko", "kor", "korean", "한국어":
		return Korean
	default:
		return English
	}
}

// Choose returns the language that the config names, or else that of the locale.
func Choose(configured string) Language {
	return Named(cmp.Or(configured, os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")))
}

// A Key is an English text, written as a format of package fmt. A literal that is not
// given straight to this package is written lang.Key("…"), so that the tests find it.
type Key string

// T words a text. An argument that is a [Key] is worded too.
func (l Language) T(key Key, args ...any) string { return l.word(string(key), string(key), args) }

// N words a text that depends on the count n, which is also its argument if it is given none.
// The catalogue has it under other.
func (l Language) N(n int, one, other Key, args ...any) string {
	if len(args) == 0 {
		args = []any{n}
	}
	if n == 1 {
		return l.word(string(other), string(one), args)
	}
	return l.T(other, args...)
}

// Name words a token of some kind, which the catalogue has as "kind|token". One that it lacks stays as it is.
// A kind that is a Go type, such as "schemas.Status", needs an entry for each of the type's constants.
// Any other kind tells apart two meanings of one English word.
func (l Language) Name(kind, token string) string {
	if name, ok := l.lookUp(kind+"|"+token, nil); ok {
		return name
	}
	return token
}

func (l Language) word(key, english string, args []any) string {
	worded := make([]any, len(args))
	for i, arg := range args {
		worded[i] = arg
		if key, ok := arg.(Key); ok {
			worded[i] = l.T(key)
		}
	}
	if translated, ok := l.lookUp(key, worded); ok {
		return translated
	}
	if !strings.Contains(english, "%") { // "one more" takes no count
		return english
	}
	return fmt.Sprintf(english, worded...)
}
