package prompts

import (
	"bytes"
	"encoding/json"
	"strings"
)

// longestLine is the most that an object or an array gets on one line.
const longestLine = 240

// readableJSON spends no bytes on indentation, escapes of HTML, or keys that say nothing.
func readableJSON(value any) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return nextValue(decoder)
}

func nextValue(d *json.Decoder) (string, error) {
	token, err := d.Token()
	if err != nil {
		return "", err
	}
	opening, nested := token.(json.Delim)
	if !nested {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(token)
		return strings.TrimSpace(out.String()), err
	}
	var members []string
	for d.More() {
		member, err := nextValue(d)
		if err != nil {
			return "", err
		}
		if opening == '{' {
			value, err := nextValue(d)
			if err != nil {
				return "", err
			} else if value == `""` || value == "{}" {
				continue
			}
			member += ": " + value
		}
		members = append(members, member)
	}
	closing, err := d.Token()
	if err != nil {
		return "", err
	}
	inside := strings.Join(members, ", ")
	if len(inside) > longestLine {
		inside = strings.Join(members, ",\n")
	}
	return opening.String() + inside + closing.(json.Delim).String(), nil
}
