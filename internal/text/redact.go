package text

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/lang/say"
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
	return say.Through(r.replacer.Replace, s)
}

var jsonEscape = regexp.MustCompile(`\\(u[0-9a-fA-F]{4}|.)`)

// RedactJSON is Redact for JSON from any encoder, which may have escaped characters that need it not, as in \/ and \u003d.
func (r Redactor) RedactJSON(s string) string {
	if s = r.Redact(s); r.replacer == nil {
		return s
	}
	plain := jsonEscape.ReplaceAllStringFunc(s, func(escape string) string {
		var char string
		if json.Unmarshal([]byte(`"`+escape+`"`), &char) != nil || char < " " || strings.ContainsAny(char, "\"\\\uFFFD") {
			return escape
		}
		return char
	})
	if redacted := r.Redact(plain); redacted != plain {
		return redacted
	}
	return s
}

// secretForms lists the spellings under which a variable's secret may show up in output.
func secretForms(name, value string) []string {
	if !namedLikeSecret(name) {
		return passwordForms(value)
	}
	quoted, _ := json.Marshal(value) // a string always encodes
	inJSON := string(quoted[1 : len(quoted)-1])
	forms := append(passwordForms(value), value, inJSON, plainMarkup.Replace(inJSON))
	if token, ok := strings.CutPrefix(value, "Bearer "); ok {
		forms = append(forms, token)
	}
	if strings.Contains(value, "\n") {
		forms = append(forms, strings.Split(value, "\n")...) // logs are redacted a line at a time
	}
	return forms
}

// Go escapes these in JSON, and most other languages do not.
var plainMarkup = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// A URL holds its secret as a password or, over HTTP, as a user name too long to be a person's.
var urlPassword = regexp.MustCompile(`://[^:/@\s]*:([^/\s]+)@|https?://([^:/@\s]{20,})@`)

// passwordForms returns the password of a URL, as written and decoded.
func passwordForms(value string) []string {
	match := urlPassword.FindStringSubmatch(value)
	if match == nil {
		return nil
	}
	password := cmp.Or(match[1], match[2])
	decoded, _ := url.PathUnescape(password) // "" when it was not encoded
	return []string{password, decoded}
}

// A name is a secret's if it holds one of secretMarks anywhere, or one of secretWords between underscores.
var (
	secretMarks = []string{
		"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "MYSQL_PWD", "DB_PWD", "CREDENTIAL", "CAPABILITY", "AUTHORIZATION", "WEBHOOK",
		"APIKEY", "ACCESSKEY", "PRIVATEKEY",
	}
	secretWords = []string{"KEY", "KEYS", "AUTH", "PASS", "PAT", "COOKIE", "JWT", "BEARER", "DSN"}
	// These end the name of a variable that only says where something is.
	placeWords = []string{"FILE", "PATH", "DIR", "SOCK"}
)

func namedLikeSecret(name string) bool {
	name = strings.ToUpper(name)
	words := strings.Split(name, "_")
	if slices.Contains(placeWords, words[len(words)-1]) || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	return slices.ContainsFunc(secretMarks, func(mark string) bool { return strings.Contains(name, mark) }) ||
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(secretWords, word) })
}
