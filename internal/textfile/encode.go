package textfile

import (
	"bytes"
	"cmp"
	"strings"
)

// EncodeLike returns text, which has \n line ends, in the encoding of the original and with its line ends.
func EncodeLike(original []byte, text string) ([]byte, error) {
	wide, decoded := wideEncoding(original), original
	if wide != nil {
		var err error
		if decoded, err = wide.NewDecoder().Bytes(original); err != nil {
			return nil, err
		}
	}
	var lineEnd string
	if i := bytes.IndexAny(decoded, "\r\n"); i >= 0 && decoded[i] == '\r' {
		if lineEnd = "\r"; bytes.Contains(decoded, []byte("\r\n")) {
			lineEnd = "\r\n"
		}
	}
	text = strings.ReplaceAll(text, "\n", cmp.Or(lineEnd, "\n"))
	if wide != nil {
		return wide.NewEncoder().Bytes([]byte(text))
	}
	if bytes.HasPrefix(original, []byte("\uFEFF")) {
		text = "\uFEFF" + text
	}
	return []byte(text), nil
}
