package textfile

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var endedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\r\n]*(\r*\n|\r|$)`) })

// PutLine returns the file data with line at its end, and without the lines that start with lead.
// The encoding, the line ends and every other line stay byte for byte. A file that cannot be read is refused.
func PutLine(data []byte, name, lead, line string) ([]byte, error) {
	text := Decode(data)
	if err := check(Normalize(text), name); err != nil {
		return nil, err
	}
	encodings := []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	saved := slices.IndexFunc(encodings, func(e encoding.Encoding) bool {
		again, err := e.NewEncoder().Bytes([]byte(text))
		return err == nil && bytes.Equal(again, data)
	})
	if saved < 0 && text != "" {
		return nil, Errorf(name, 0, "is damaged UTF-16; save it as UTF-8")
	}
	var out strings.Builder
	lineEnd, ended := "", true
	for _, match := range endedLine().FindAllStringSubmatch(text, -1) {
		lineEnd = cmp.Or(lineEnd, match[1])
		if match[0] != "" && !strings.HasPrefix(match[0], lead) {
			out.WriteString(match[0])
			ended = match[1] != ""
		}
	}
	if lineEnd = cmp.Or(lineEnd, "\n"); !ended {
		out.WriteString(lineEnd)
	}
	return encodings[max(saved, 0)].NewEncoder().Bytes([]byte(out.String() + line + lineEnd))
}
