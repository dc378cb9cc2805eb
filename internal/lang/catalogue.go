package lang

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
	"gopkg.in/yaml.v3"
)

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
