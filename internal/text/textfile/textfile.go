// Package textfile decodes files as people save them: with a byte order mark,
// in UTF-16, with any line ends. What it cannot decode it refuses by line and cause.
package textfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"okstra/internal/lang/say"
)

// An Error is a fault at a place in a file.
type Error struct {
	Name  string
	Line  int // 0 when the fault is of the whole file
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return say.F("%s: %s", e.Name, e.Cause)
	}
	return say.F("%s: %s: %s", e.Name, say.F("line %d", e.Line), e.Cause)
}

// Errorf returns an [*Error].
func Errorf(name string, line int, format string, args ...any) error {
	return &Error{Name: name, Line: line, Cause: fmt.Sprintf(format, args...)}
}

// TooLarge is the refusal of a file that has more than limit bytes.
func TooLarge(name string, limit int) error {
	size := fmt.Sprintf("%d KB", limit>>10)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MB", limit>>20)
	}
	return Errorf(name, 0, "larger than the limit of %s; shorten it", size)
}

// Read returns the text of r as UTF-8 with \n line ends. It reads no further than limit bytes.
func Read(r io.Reader, name string, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	if len(data) > limit {
		return "", TooLarge(name, limit)
	}
	text := Normalize(Decode(data))
	if err := check(text, name); err != nil {
		return "", err
	}
	return text, nil
}

// Decode goes by data's byte order mark. Without one, it leaves the bytes as they are.
func Decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders replace what is damaged, and never fail
	return string(text)
}

// Normalize returns text without a byte order mark and with \n line ends.
func Normalize(text string) string {
	return lineEnds.Replace(strings.TrimLeft(text, "\uFEFF"))
}

// The first form is left by a tool that converts line ends twice.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// check refuses legacy code pages, because a wrong guess among them would change the writer's words.
func check(text, name string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		switch {
		case strings.ContainsRune(line, 0):
			return Errorf(name, number, "holds binary data; save it as plain text in UTF-8")
		case !utf8.ValidString(line):
			return Errorf(name, number, "is not UTF-8 or UTF-16 text; save it as UTF-8")
		}
	}
	return nil
}

var endedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\r\n]*(\r*\n|\r|$)`) })

// PutLine returns the file data with line at its end, and without the lines that start with lead.
// The encoding, the line ends and every other line stay byte for byte. A file that cannot be read is refused.
func PutLine(data []byte, name, lead, line string) ([]byte, error) {
	text := Decode(data)
	if err := check(Normalize(text), name); err != nil {
		return nil, err
	}
	saved := encodingOf(data)
	if again, err := saved.NewEncoder().String(text); err != nil || (again != string(data) && text != "") {
		return nil, Errorf(name, 0, "is damaged UTF-16; save it as UTF-8")
	}
	var out strings.Builder
	ended := true
	for _, match := range endedLine().FindAllStringSubmatch(text, -1) {
		if match[0] != "" && !strings.HasPrefix(match[0], lead) {
			out.WriteString(match[0])
			ended = match[1] != ""
		}
	}
	if !ended {
		out.WriteString(lineEndOf(text))
	}
	return saved.NewEncoder().Bytes([]byte(out.String() + line + lineEndOf(text)))
}

// EncodeLike returns text, which has \n line ends, in the encoding of the original and with its line ends.
func EncodeLike(original []byte, text string) ([]byte, error) {
	return encodingOf(original).NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", lineEndOf(Decode(original)))))
}

// encodingOf returns the encoding that [Decode] reads data in.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		return unicode.UTF8BOM
	}
	return encoding.Nop
}

func lineEndOf(text string) string { return cmp.Or(endedLine().FindStringSubmatch(text)[1], "\n") }
