package translate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/schemas"
)

// A Request is for the report of one run in one language.
type Request struct {
	About    run.Ref
	Language string
	// Worker is "provider" or "provider:model", and empty for one that took part in the run.
	Worker string
	// Starting, if set, is told how many passages are about to be sent.
	Starting func(passages int)
}

// A Result says where a translation is.
type Result struct {
	Path string `json:"path"`
	// Skipped is set when the file was there already.
	Skipped bool `json:"skipped"`
	// Replaced is where the translation of the report as it was before has gone.
	Replaced string `json:"replaced,omitempty"`
	// Passages counts those that a worker was sent.
	Passages int           `json:"passages"`
	Usage    schemas.Usage `json:"usage"`
}

// A Record is how the journal of a translation keeps it, so that a changed report costs only its new passages.
type Record struct {
	About run.Ref           `json:"about"`
	Tag   string            `json:"language"`
	Texts map[string]string `json:"texts"`
}

// Earlier returns the passages that were last translated for a run, under tag.
func Earlier(st *store.Store, about run.Ref, tag string) map[string]string {
	texts, product := map[string]string{}, run.Product[Record]{Name: "translation", Type: store.AskType}
	for _, s := range st.Asks(about.Task) {
		if r, ok := product.Of(s); ok && r.Tag == tag && r.About.Type == about.Type && r.About.Seq == about.Seq && r.Texts != nil {
			texts = r.Texts
		}
	}
	return texts
}

// Tag returns a language's name as it stands in the name of a file.
func Tag(language string) (string, error) {
	const longest = 40
	inWord := func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) }
	foreign := func(r rune) bool { return !inWord(r) && !strings.ContainsRune(" -_(),'", r) }
	if !strings.ContainsFunc(language, unicode.IsLetter) || strings.ContainsFunc(language, foreign) || utf8.RuneCountInString(language) > longest {
		return "", fmt.Errorf(`%.60q is no name of a language; give a code or a few words with no slash or dot, such as ko, pt-BR or "Traditional Chinese"`, language)
	}
	return strings.ToLower(strings.Join(strings.FieldsFunc(language, func(r rune) bool { return !inWord(r) }), "-")), nil
}

// A File is the place of a translation, beside its report.
type File struct {
	Path string
	// stamp is the last line of a file that translates the report as it is now.
	stamp string
}

const stampStart = "<!-- Translated by a model for okstra, from the report with digest "

// FileFor returns the place of the translation of source, which is the report in dir as Markdown.
func FileFor(dir store.RunDir, tag string, source []byte) File {
	return File{Path: dir.Report(tag + ".md"), stamp: stampStart + text.Digest(string(source)) + " -->\n"}
}

// Standing says whether a translation is there, and of which report.
type Standing int

// The standings. A file without a stamp is someone's own, and counts as current.
const (
	Absent Standing = iota
	Outdated
	Current
)

// Standing looks at the file.
func (f File) Standing() (Standing, error) {
	content, err := os.ReadFile(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(bytes.TrimSpace(content)) == 0:
		return Absent, nil
	case err != nil:
		return Absent, fmt.Errorf("read the translation: %w", err)
	case bytes.Contains(content, []byte(stampStart)) && !bytes.Contains(content, []byte(strings.TrimSpace(f.stamp))):
		return Outdated, nil
	default:
		return Current, nil
	}
}

// Write writes the file whole. What was there may have been corrected by hand, so it is kept, at the path that is returned.
func (f File) Write(markdown []byte) (replaced string, err error) {
	if old, _ := os.ReadFile(f.Path); len(bytes.TrimSpace(old)) > 0 { // there is none at first
		replaced = fmt.Sprintf("%s.earlier-%.8s.md", strings.TrimSuffix(f.Path, ".md"), text.Digest(string(old)))
		if err := disk.Write(replaced, old); err != nil {
			return "", err
		}
	}
	return replaced, disk.Write(f.Path, fmt.Appendf(nil, "%s\n%s", markdown, f.stamp))
}
