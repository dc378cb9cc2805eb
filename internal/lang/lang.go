// Package lang words okstra's own texts in the operator's language. The English text stays in the
// code and is the key of its translation in the catalogue, the folder ko. What users and workers
// wrote is only ever an argument, so it is never looked up.
package lang

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
	"gopkg.in/yaml.v3"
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

//go:embed ko/*.yaml
var files embed.FS

// An Entry of the catalogue is an English format, its translation, and where they stand.
type Entry struct {
	English, Text string
	// File is a name in the catalogue's folder.
	File string
	Line int
}

// Entries returns the language's catalogue, which the caller must not change. English has none.
func (l Language) Entries() []Entry {
	if l != Korean {
		return nil
	}
	all, _ := koreanEntries() // a fault fails the tests, and here leaves texts in English
	return all
}

// Files are read when the first Korean text is asked for.
var koreanEntries = sync.OnceValues(readEntries)

// readEntries reads every file. One that cannot be read does not hide the others.
func readEntries() ([]Entry, error) {
	names, err := fs.Glob(files, "ko/*.yaml")
	var all []Entry
	for _, name := range names {
		content, _ := files.ReadFile(name) // it is embedded
		var document yaml.Node
		if bad := yaml.Unmarshal(content, &document); bad != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, bad))
		}
		for _, pairs := range document.Content {
			for i := 0; i+1 < len(pairs.Content); i += 2 {
				key, text := pairs.Content[i], pairs.Content[i+1]
				all = append(all, Entry{key.Value, text.Value, path.Base(name), key.Line})
			}
		}
	}
	return all, err
}

var korean = sync.OnceValue(func() *message.Printer {
	texts := catalog.NewBuilder()
	for _, e := range Korean.Entries() {
		_ = texts.SetString(language.Korean, e.English, e.Text) // only a ${variable} can be at fault
	}
	return message.NewPrinter(language.Korean, message.Catalog(texts))
})

// lookUp returns the translation of key, filled with args, if there is one.
func (l Language) lookUp(key string, args []any) (string, bool) {
	if l != Korean {
		return "", false
	}
	translated := korean().Sprintf(message.Key(key, ""), args...)
	return translated, translated != ""
}
