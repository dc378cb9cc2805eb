package source

import (
	"iter"
	"strings"
)

// Words yields each word of text that could be a name, with its offset.
func Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && text[i] != '$' && isWordByte(text[i]) {
				i++
			}
			if i > start && text[start] > '9' && !yield(start, text[start:i]) {
				return
			}
		}
	}
}

// Mentions reports whether one of names is a word of text.
func Mentions(text string, names map[string]bool) bool {
	if len(names) == 0 {
		return false
	}
	for _, word := range Words(text) {
		if names[word] {
			return true
		}
	}
	return false
}

// keywords of many languages, and names that they have built in.
const keywords = ` if else elif elsif unless for foreach while do done then fi end in is not and or return break continue switch case default
	def fn func function sub class struct enum type const let var my local static pub use import from require package new self this
	true false True False nil null None undefined try catch except finally raise throw with as int str string bool len range err error echo `

// NewNames returns the words that patches bring into code, and that tests use: those that may be missing without the change.
func NewNames(patches []Patch, tests []string) map[string]bool {
	brought := map[string]bool{}
	for _, p := range patches {
		if !p.IsCode() || len(p.Hunks) == 0 {
			continue
		}
		had := map[string]bool{}
		for _, word := range Words(Blank(p.Path, p.Old)) {
			had[word] = true
		}
		code := ProductionCode(p.Path, p.New)
		for at, word := range Words(code) {
			// What follows a dot is used here, and defined elsewhere.
			if !had[word] && (at == 0 || code[at-1] != '.' || strings.HasSuffix(code[:at], "self.") || strings.HasSuffix(code[:at], "exports.") || strings.HasSuffix(code[:at], "this.")) {
				brought[word] = true
			}
		}
	}
	for word := range strings.FieldsSeq(keywords) {
		delete(brought, word)
	}
	names := map[string]bool{}
	for _, text := range tests {
		for _, word := range Words(text) {
			if brought[word] {
				names[word] = true
			}
		}
	}
	return names
}
