package text

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Shorter values, such as "true" or "1", are settings, and hiding them would garble ordinary text.
const shortestSecret = 8

// A Redactor hides the values of environment variables that are named like secrets.
type Redactor struct{ replacer *strings.Replacer }

// NewRedactor learns the secrets of environ, given as NAME=value.
func NewRedactor(environ []string) Redactor {
	type secret struct{ name, value string }
	var secrets []secret
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		for _, form := range secretForms(name, value) {
			if len(form) >= shortestSecret {
				secrets = append(secrets, secret{name, form})
			}
		}
	}
	if len(secrets) == 0 {
		return Redactor{}
	}
	// Longest first, so that a secret which starts with another is hidden whole.
	slices.SortStableFunc(secrets, func(a, b secret) int { return cmp.Compare(len(b.value), len(a.value)) })
	pairs := make([]string, 0, 2*len(secrets))
	for _, s := range secrets {
		pairs = append(pairs, s.value, "[redacted "+s.name+"]")
	}
	return Redactor{strings.NewReplacer(pairs...)}
}

// Redact returns s without the secrets. JSON stays valid JSON.
func (r Redactor) Redact(s string) string {
	if r.replacer == nil {
		return s
	}
	return r.replacer.Replace(s)
}

// secretForms lists the spellings under which a variable's secret may show up in output.
func secretForms(name, value string) []string {
	if !namedLikeSecret(name) {
		return passwordForms(value)
	}
	quoted, _ := json.Marshal(value) // a string always encodes
	inJSON := string(quoted[1 : len(quoted)-1])
	forms := append(passwordForms(value), value, inJSON, plainMarkup.Replace(inJSON))
	if strings.Contains(value, "\n") {
		forms = append(forms, strings.Split(value, "\n")...) // logs are redacted a line at a time
	}
	return forms
}

// Go escapes these in JSON, and most other languages do not.
var plainMarkup = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

var urlPassword = regexp.MustCompile(`://[^:/@\s]*:([^/\s]+)@`)

// passwordForms returns the password of a URL, as written and decoded.
func passwordForms(value string) []string {
	match := urlPassword.FindStringSubmatch(value)
	if match == nil {
		return nil
	}
	decoded, _ := url.PathUnescape(match[1]) // "" when it was not encoded
	return []string{match[1], decoded}
}

func namedLikeSecret(name string) bool {
	name = strings.ToUpper(name)
	for _, where := range []string{"_FILE", "_PATH", "_DIR", "_SOCK"} {
		if strings.HasSuffix(name, where) {
			return false
		}
	}
	for _, mark := range []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "CAPABILITY"} {
		if strings.Contains(name, mark) {
			return true
		}
	}
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
		return word == "KEY" || word == "AUTH" || word == "PASS" || word == "PAT" || word == "COOKIE"
	})
}
