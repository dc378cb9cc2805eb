package questions

import (
	"slices"
	"strings"
	"unicode"

	"okstra/internal/list"
	"okstra/schemas"
)

// Same reports whether two workers seem to ask one thing: most of the shorter question's words are in the other,
// or half of them if both point at the same line. It can err, so whoever is asked must see both.
func Same(a, b schemas.Question) bool {
	first, second := stems(a.Statement), stems(b.Statement)
	shared, fewer := len(list.Where(first, func(stem string) bool { return slices.Contains(second, stem) })), min(len(first), len(second))
	if at := place().FindString(a.Checked); at != "" && at == place().FindString(b.Checked) && shared >= 3 {
		return 2*shared >= fewer
	}
	return shared >= 2 && 3*shared >= 2*fewer
}

var fillers = strings.Fields("a an and are as be by can do does for how i if in is it its of on or shall should that the this to we what when which will with would you")

// stems returns the beginnings of a sentence's telling words, each once.
func stems(sentence string) (found []string) {
	const longest = 5
	for _, word := range strings.FieldsFunc(strings.ToLower(sentence), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !slices.Contains(fillers, word) {
			letters := []rune(strings.TrimSuffix(word, "s"))
			found = list.Add(found, string(letters[:min(len(letters), longest)]))
		}
	}
	return found
}
