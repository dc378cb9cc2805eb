package textfile

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const sample = "title: cart\n장바구니 😀 가\n"

func TestEveryEncodingAndLineEndReadsTheSame(t *testing.T) {
	for _, saved := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			data, _ := saved.NewEncoder().String(strings.ReplaceAll(sample, "\n", lineEnd))
			if got, err := Read(strings.NewReader(data), "f", 1<<10); got != sample || err != nil {
				t.Errorf("%v with %q: %q, %v", saved, lineEnd, got, err)
			}
			want, _ := saved.NewEncoder().String(strings.ReplaceAll(strings.TrimPrefix(sample, "title: cart\n")+"title: é\n", "\n", lineEnd))
			if got, err := PutLine([]byte(data), "f", "title:", "title: é"); string(got) != want || err != nil {
				t.Errorf("%v with %q became %q, %v", saved, lineEnd, got, err)
			}
		}
	}
}

func TestWhatCannotBeDecodedIsRefused(t *testing.T) {
	legacy, _ := korean.EUCKR.NewEncoder().String("cart\n장바구니")
	widest, _ := utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewEncoder().String(sample)
	for data, want := range map[string]string{
		widest:                       "f: line 1: holds binary data",
		"c\x00a\x00r\x00t\x00":       "f: line 1: holds binary data",
		legacy:                       "f: line 2: is not UTF-8",
		"a\nb\nPK\x03\x04\x00\x00":   "f: line 3: holds binary data",
		strings.Repeat("x", 1<<10+1): "f: larger than the limit of 1 KB",
	} {
		if _, err := Read(strings.NewReader(data), "f", 1<<10); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALineIsPutOnlyWhereNothingIsLost(t *testing.T) {
	for data, want := range map[string]string{
		"": "new\n", "  a\r\n\nb": "  a\r\n\nb\r\nnew\r\n", "caf\xe9\n": "", "\xff\xfea\x00\x00\xd8b\x00": "", "a\x00": "",
	} {
		if got, err := PutLine([]byte(data), "f", "new", "new"); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q became %q, %v", data, got, err)
		}
	}
}
