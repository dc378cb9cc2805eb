package schemas

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Decode reads a worker's answer as a T, and lists its faults.
//
// A second dispatch costs money, so whatever has one clear meaning is accepted:
// unknown keys are dropped, a missing or null key is empty, 7 serves for "7",
// one item serves for a list, a range of lines for its first, and an enum may
// come in another spelling or as a plain synonym.
func Decode[T any](answer []byte) (T, []string) {
	var value T
	var loose any
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	if err := decoder.Decode(&loose); err != nil {
		return value, []string{"the answer is not JSON: " + err.Error()}
	}
	var c conformer
	conformed := c.conform(For[T](), loose, "answer")
	if len(c.faults) > 0 {
		return value, c.faults
	}
	data, err := json.Marshal(conformed)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return value, []string{err.Error()}
	}
	return value, nil
}

const (
	// More faults than these would only lengthen the repair prompt.
	mostFaults = 20
	// A list longer than these comes from a worker that has run away.
	mostEntries   = 1000
	mostQuestions = 50
)

type conformer struct{ faults []string }

func (c *conformer) fault(format string, args ...any) {
	if len(c.faults) < mostFaults {
		c.faults = append(c.faults, fmt.Sprintf(format, args...))
	}
}

func (c *conformer) conform(s *Schema, value any, path string) any {
	var conformed any
	var ok bool
	switch s.kind {
	case "object":
		conformed, ok = c.object(s, value, path)
	case "array":
		conformed, ok = c.array(s, value, path)
	default:
		conformed, ok = c.scalar(s, value, path)
	}
	if !ok && value != nil {
		c.fault("%s must be of type %s", path, s.kind)
	}
	return conformed
}

func (c *conformer) object(s *Schema, value any, path string) (any, bool) {
	given, ok := value.(map[string]any)
	kept := make(map[string]any, len(s.fields))
	for _, f := range s.fields {
		if _, has := given[f.name]; f.main && !has {
			c.fault("%s lacks the key %q", path, f.name)
		}
		member := given[f.name]
		if f.name == "line" && f.schema.kind == "integer" {
			member = firstLine(member)
		}
		if f.name == "requires" {
			kept[f.name] = ResourcesIn(fmt.Sprint(member))
			continue
		}
		if f.lenient {
			kept[f.name] = whatFits(f.schema, member)
			continue
		}
		kept[f.name] = c.conform(f.schema, member, path+"."+f.name)
	}
	return kept, ok
}

// whatFits conforms a value that is worth no repair. A list serves for a string, and any other misfit is nil.
func whatFits(s *Schema, value any) any {
	if list, ok := value.([]any); ok && s.kind == "string" {
		words := make([]string, len(list))
		for i, item := range list {
			words[i] = fmt.Sprint(item)
		}
		value = strings.Join(words, ", ")
	}
	var c conformer
	if conformed := c.conform(s, value, ""); len(c.faults) == 0 {
		return conformed
	}
	return nil
}

// ResourcesIn reads a list of resources, however its entries are parted. A sentence is no list, and gives none.
func ResourcesIn(list string) (r Resources) {
	for _, word := range strings.FieldsFunc(list, func(c rune) bool { return !unicode.IsLetter(c) }) {
		known, ok := valueFor(word, ResourceIO.values())
		if !ok {
			return Resources{}
		}
		r.List = append(r.List, Resource(known))
	}
	return r
}

var lineRange = pattern(`(?i)^\s*(?:lines?|L|~)?\s*(\d+)(?:\s*(?:[-–—:,]|\.\.|to)\s*L?\d+)*\s*$`)

// firstLine reads "2-3", "L2" and [2, 3] as 2.
func firstLine(value any) any {
	switch v := value.(type) {
	case []any:
		if len(v) > 0 {
			return v[0]
		}
	case string:
		if match := lineRange().FindStringSubmatch(v); match != nil {
			return match[1]
		}
	}
	return value
}

// asList takes a lone item for a list of one. An object with none of an item's keys is something else.
func asList(item *Schema, value any) ([]any, bool) {
	switch v := value.(type) {
	case []any:
		return v, true
	case map[string]any:
		if slices.ContainsFunc(item.fields, func(f field) bool { return v[f.name] != nil }) {
			return []any{v}, true
		}
	case string, json.Number:
		if v == "" {
			return nil, true
		}
		if item.kind != "object" {
			return []any{v}, true
		}
	}
	return nil, false
}

func (c *conformer) array(s *Schema, value any, path string) (any, bool) {
	given, ok := asList(s.items, value)
	limit := mostEntries
	if strings.HasSuffix(path, ".questions") {
		limit = mostQuestions
	}
	if len(given) > limit {
		c.fault("%s has %d entries, and the limit is %d", path, len(given), limit)
		return nil, true
	}
	kept := make([]any, len(given))
	for i, item := range given {
		kept[i] = c.conform(s.items, item, path+"["+strconv.Itoa(i)+"]")
	}
	return kept, ok
}

func (c *conformer) scalar(s *Schema, value any, path string) (any, bool) {
	var word string
	switch v := value.(type) {
	case string:
		word = v
	case json.Number:
		word = v.String()
	case bool:
		word = strconv.FormatBool(v)
	default:
		return nil, false
	}
	switch {
	case word == "":
		return nil, true
	case s.kind == "integer":
		n, err := strconv.Atoi(strings.TrimSuffix(word, ".0"))
		return n, err == nil
	case s.kind == "boolean":
		b, err := strconv.ParseBool(word)
		return b, err == nil
	case s.values == nil:
		return word, true
	}
	known, ok := valueFor(word, s.values)
	if !ok {
		c.fault("%s is %.40q, and must be one of: %s", path, word, strings.Join(s.values, ", "))
		return nil, true
	}
	return known, true
}

// names spells out an enum's values.
func names[E ~string](values ...E) []string {
	spelled := make([]string, len(values))
	for i, v := range values {
		spelled[i] = string(v)
	}
	return spelled
}

// synonyms has a line for each value of an enum that models have other words for, with the value first.
// "medium" is major, since a doubt must not make a finding advisory.
const synonyms = `critical blocker blocking fatal severe highest p0
major high medium moderate important p1 p2
minor low lowest nit nitpick trivial info informational suggestion p3
agree agreed agrees
disagree disagreed disagrees
supplement supplemented supplements
pass passed passes
fail failed fails failure
met satisfied fulfilled
unmet not-met unsatisfied unfulfilled
create created add added new
modify modified edit edited update updated change changed
delete deleted remove removed
behaviour behavior bug bugfix fix feature
refactor refactoring
tests test
prose docs documentation
small low
large high`

// valueFor returns the one of values that word stands for.
func valueFor(word string, values []string) (string, bool) {
	spelling := func(s string) string {
		return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(s, "_", " ")), "-"))
	}
	meanings := []string{spelling(word)}
	for line := range strings.Lines(synonyms) {
		if words := strings.Fields(line); slices.Contains(words[1:], meanings[0]) {
			meanings = append(meanings, words[0])
		}
	}
	for _, meaning := range meanings {
		if i := slices.IndexFunc(values, func(v string) bool { return spelling(v) == meaning }); i >= 0 {
			return values[i], true
		}
	}
	return "", false
}
