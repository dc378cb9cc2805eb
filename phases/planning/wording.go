package planning

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"okstra/internal/text"
)

// In lower case, "todo" is as likely to be what the project is about; and TODO.md is a file.
var placeholder = text.Pattern(`\b(TODO|FIXME)(?:$|[^\w./-]|\.(?:$|\W))|(?i:\b(tbd|to be (?:determined|decided)|handle (?:all |the |any )?edge[ -]cases)\b|^\W*(todo)\W*$)`)

var (
	// A command may well search for such a word. It is a placeholder where it stands in for the command.
	placeholderCommand = text.Pattern(`(?i)^\W*(?:echo\W+)?(TODO|FIXME|TBD)(?:$|[\s:"'>])|#\s*(TODO|FIXME|TBD)\b|<(TODO|TBD)>`)
	quoted             = text.Pattern("`[^`]*`")
	// Dots that stand for folders, as in src/.../cart.go. Go's ./... and a route's [...slug] do not.
	elidedPath = text.Pattern(`(?:^|[\s/])(?:\.\.\.|…)/\S+`)
)

func isFullPath(path string) bool {
	elided := func(part string) bool { return strings.HasSuffix(part, "...") || strings.HasPrefix(part, "...") }
	return filepath.IsLocal(path) && filled(path) && path != "." && !strings.HasPrefix(path, "~/") &&
		!strings.ContainsAny(path, "*…") && !slices.ContainsFunc(strings.Split(path, "/"), elided)
}

func (c *checker) wording() {
	commands := c.plan.Commands()
	eachText(reflect.ValueOf(c.plan), "body", func(where, words string) {
		match := placeholder().FindStringSubmatch(quoted().ReplaceAllString(words, "code"))
		if slices.Contains(commands, words) {
			match = placeholderCommand().FindStringSubmatch(words)
		}
		if match != nil {
			c.need(false, "%s holds the placeholder %q; say what is meant, or put it in backticks if it is a name in the code", where, strings.Join(match[1:], ""))
		}
		elided := strings.TrimSpace(elidedPath().FindString(words))
		c.need(elided == "", "%s holds a shortened path: %.80q", where, elided)
	})
}

// eachText visits every string within v, so that no part of a draft escapes the checks, now or when one is added.
func eachText(v reflect.Value, where string, visit func(where, words string)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			key, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ",")
			eachText(v.Field(i), where+"."+key, visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			eachText(v.Index(i), fmt.Sprintf("%s[%d]", where, i), visit)
		}
	case reflect.String:
		visit(where, v.String())
	default:
	}
}
