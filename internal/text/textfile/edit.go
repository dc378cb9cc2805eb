package textfile

import (
	"bytes"
	"cmp"
	"regexp"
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
