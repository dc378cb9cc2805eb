package stored

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"okstra/internal/lang"
)

// The verbs of a format in the catalogue say what may stand in their place. %s takes any text, which stays as it is.
const (
	verbWord   = 'w' // text with no space, such as an id or a path, which stays as it is
	verbNumber = 'd'
	verbQuote  = 'q' // a text in double quotes, which stays as it is
	verbOwn    = 'v' // okstra's own words, which are worded in turn
)

// A format is an English text with arguments, and its translation.
type format struct {
	// literals has the text before each verb, and then that after the last.
	literals []string
	verbs    []byte
	// length is that of all the literals.
	length int
	// translation has its verbs numbered, and takes every argument as a string.
	translation string
	// frame marks one that is only punctuation, and so is no sign that the text in it is okstra's.
	frame bool
}

var verb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(?:\[(\d+)\])?([a-z])`) })

func newFormat(english, translation string) format {
	f, n := format{literals: verb().Split(english, -1)}, 0
	f.length = len(strings.Join(f.literals, ""))
	for _, match := range verb().FindAllStringSubmatch(english, -1) {
		f.verbs = append(f.verbs, match[2][0])
	}
	f.translation = verb().ReplaceAllStringFunc(translation, func(v string) string {
		if n++; strings.Contains(v, "[") {
			n, _ = strconv.Atoi(v[2 : len(v)-2])
		}
		return "%[" + strconv.Itoa(n) + "]s"
	})
	return f
}

// mayBeIn reports whether line has all of f's own words.
func (f format) mayBeIn(line string) bool {
	return len(line) >= f.length && !slices.ContainsFunc(f.literals, func(literal string) bool { return !strings.Contains(line, literal) })
}

func fits(verb byte, argument string) bool {
	switch verb {
	case verbWord:
		return argument == "." || argument != "" && !strings.Contains(argument, " ") && !strings.HasSuffix(argument, ".")
	case verbNumber:
		return argument != "" && strings.Trim(argument, "0123456789") == ""
	case verbQuote:
		quoted, err := strconv.QuotedPrefix(argument)
		return err == nil && quoted == argument
	default:
		return argument != ""
	}
}

// A dictionary is the part of a language's catalogue that holds stored texts.
type dictionary struct {
	plain   map[string]string
	formats []format
}

// Kind begins the key of a stored text whose English means something else on the console's screens.
const Kind = "stored|"

// Holds reports whether e is the translation of a stored text, and returns the English of that text.
func Holds(e lang.Entry) (english string, ok bool) {
	return strings.TrimPrefix(e.English, Kind), e.File != "console.yaml" && e.File != "names.yaml"
}

var korean = sync.OnceValue(func() *dictionary { return newDictionary(lang.Korean.Entries()) })

func newDictionary(entries []lang.Entry) *dictionary {
	d := &dictionary{plain: map[string]string{}}
	for _, e := range entries {
		english, held := Holds(e)
		kind, token, _ := strings.Cut(english, "|")
		switch {
		case held && verb().MatchString(english):
			d.formats = append(d.formats, newFormat(english, e.Text))
		case held:
			d.plain[english] = e.Text
		case strings.HasPrefix(kind, "schemas.") && d.plain[token] == "": // a status or a class reads as it does on the screens
			d.plain[token] = e.Text
		}
	}
	for _, frame := range []string{"%v.", "%v (%v)", "(%d) %v", "- %v", "[%v]", "`%s`"} {
		f := newFormat(frame, frame)
		f.frame = true
		d.formats = append(d.formats, f)
	}
	return d
}
