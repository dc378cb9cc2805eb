package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"okstra/internal/text"
)

// Shorter values, such as "true" or "1", are settings, and hiding them would garble ordinary text.
const shortestSecret = 8

// A Value is one spelling of a known secret, on one line.
type Value struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Common marks a word that the project's own files use. Hiding it would garble paths and code, so only commits are searched for it.
	Common bool `json:"common,omitempty"`
}

// A setting is a variable, or an entry of a file.
type setting struct{ name, value string }

// words returns those of the name, in capitals, whether it is written as DB_PASSWORD, db.password or dbPassword.
func (s setting) words() []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range s.name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		} else if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToUpper(r))
		last = r
	}
	return strings.Fields(spaced.String())
}

var (
	// aboutWords end a name that is about a secret, and holds none unless it looks like one: AUTH_URL, TOKEN_TTL.
	aboutWords = strings.Fields("URL URI ENDPOINT HOST DOMAIN ORIGIN PORT ID NAME USER USERNAME EMAIL TYPE MODE METHOD PROVIDER BACKEND DRIVER SCHEME STORE " +
		"ALGORITHM HEADER PREFIX ISSUER AUDIENCE SCOPE SCOPES REGION MODEL ENABLED LENGTH LIMIT TTL AGE TIMEOUT LIFETIME EXPIRY EXPIRATION EXPIRES IN MS SECONDS")
	// openWords mark a name whose value may look random, and is there for all to see.
	openWords = strings.Fields("ID ADDRESS HOST BUCKET ARN SHA HASH DIGEST CHECKSUM INTEGRITY COMMIT REVISION VERSION IMAGE FINGERPRINT CERT CERTIFICATE")
	// stock values are what a service on a developer's machine comes with.
	stock = strings.Fields("localhost 127.0.0.1 development production staging disabled required optional external internal anonymous undefined " +
		"password password1 password123 passw0rd secret123 admin123 12345678 postgres postgresql rabbitmq minioadmin keycloak wordpress homestead")
	sampleWords = strings.Fields("example xxxxx ***** placeholder changeme change-me change_me changethis change-this replaceme replace-me replace_me your- your_ dummy redacted")
)

// placeholder reports whether a value says that it stands in for a real one.
func placeholder(value string) bool {
	lower := strings.ToLower(value)
	return slices.ContainsFunc(sampleWords, func(word string) bool { return strings.Contains(lower, word) })
}

var (
	// A reference names a secret that is kept elsewhere: $NAME, ${NAME}, {{ name }}, <name>, env("NAME").
	reference = text.Pattern(`^(?:\$[A-Z_]+|\$[{(].*[})]|\{\{.*\}\}|<.*>|%\w+%|[A-Za-z_.]+[(\[]["'].*[)\]])$`)
	filePath  = text.Pattern(`^(?:~|\.{0,2})/(?:[a-z0-9_./-]*|[\w ./-]*\.\w+)$`)
)

func harmless(value string) bool {
	return len(value) < shortestSecret || slices.Contains(stock, strings.ToLower(value)) ||
		(strings.ContainsAny(value, "$<%{([") && reference().MatchString(value)) || (strings.IndexByte("~./", value[0]) >= 0 && filePath().MatchString(value))
}

// random reports whether value has a stretch of at least n characters that mixes letters with digits, as no word does.
func random(value string, n int) bool {
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r > unicode.MaxASCII || (!isAlnum(byte(r)) && r != '+') }) {
		if len(part) >= n && strings.ContainsFunc(part, unicode.IsDigit) && strings.ContainsFunc(part, unicode.IsLetter) {
			return true
		}
	}
	return false
}

// unfilled reports whether the value is still what a template of the file had.
func (s setting) unfilled() bool {
	return placeholder(cmp.Or(text.URLPassword(s.value), s.value)) && !random(s.value, 16)
}

// named reports whether the name alone says that the value is a secret.
func (s setting) named() bool {
	words := s.words()
	if len(words) == 0 || public(words) {
		return false
	}
	last := words[len(words)-1]
	if slices.Contains(aboutWords, last) && (last != "URL" || !slices.Contains(words, "WEBHOOK")) {
		return false
	}
	return text.NamedLikeSecret(strings.Join(words, "_")) || last == "SALT" || last == "PWD"
}

// keyLike reports whether the value alone says so.
func (s setting) keyLike() bool {
	shortest := 16
	if strings.Contains(s.value, "://") { // the name of a host or a bucket is often generated
		shortest = 24
	}
	words := s.words()
	open := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(openWords, word) }) && !text.NamedLikeSecret(strings.Join(words, "_"))
	return random(s.value, shortest) && !strings.ContainsAny(s.value, " \n") && !open && !public(words)
}

func public(words []string) bool {
	return slices.Contains(words, "PUBLIC") || slices.Contains(words, "PUBLISHABLE")
}

// password returns the spellings of the password in a URL or a connection string.
func (s setting) password() []Value {
	password := text.URLPassword(s.value)
	if _, rest, found := strings.Cut(strings.ToLower(s.value), "password="); found && password == "" && len(strings.ToLower(s.value)) == len(s.value) {
		rest = s.value[len(s.value)-len(rest):]
		password = rest[:span(rest, func(c byte) bool { return c > ' ' && c != ';' && c != '&' })]
	}
	if harmless(password) {
		return nil
	}
	decoded, _ := url.PathUnescape(password) // "" when it is not encoded
	return s.spelled(password, decoded)
}

// values returns the spellings under which the setting's secret may show up, or none if it has no secret.
func (s setting) values() []Value {
	value := strings.TrimSpace(s.value)
	if inner := fromJSON(value); strings.HasPrefix(value, "{") && inner != nil {
		var values []Value
		for _, entry := range inner {
			values = append(values, entry.values()...)
		}
		for i := range values {
			values[i].Name = markable(s.name)
		}
		if s.named() {
			values = append(values, s.spelled(value)...)
		}
		return values
	}
	if lines := keysIn(value); lines != nil {
		return s.spelled(lines...)
	}
	values := s.password()
	if local := text.URLPassword(value) != "" && values == nil; local || harmless(value) || (!s.named() && !s.keyLike()) {
		return values
	}
	forms := []string{value, strings.TrimPrefix(value, "Bearer "), url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value))}
	if strings.Contains(value, "\n") {
		forms = append(forms, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	return append(values, s.spelled(forms...)...)
}

// keysIn returns the lines of the private keys in content.
func keysIn(content string) (lines []string) {
	if !strings.Contains(content, "PRIVATE KEY") {
		return nil
	}
	for _, m := range findShapes(content) {
		if m.rule == privateKey {
			lines = append(lines, content[m.start:m.end])
		}
	}
	return lines
}

// Go escapes these in JSON, and most other languages do not.
var plainMarkup = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// spelled returns each of forms as it is, and as JSON has it.
func (s setting) spelled(forms ...string) (values []Value) {
	var all []string
	for _, form := range forms {
		if form = strings.TrimSpace(form); len(form) >= shortestSecret && !strings.HasPrefix(form, "-----") {
			quoted, _ := json.Marshal(form) // a string always encodes
			inJSON := string(quoted[1 : len(quoted)-1])
			all = append(all, form, inJSON, plainMarkup.Replace(inJSON))
		}
	}
	slices.Sort(all)
	for _, form := range slices.Compact(all) {
		if !strings.Contains(form, "\n") {
			values = append(values, Value{Name: markable(s.name), Text: form})
		}
	}
	return values
}

const longestName = 64

// markable returns a name that can stand in a mark, in JSON too.
func markable(name string) string {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || (!isAlnum(byte(r)) && r != '.' && r != '-') {
			return '_'
		}
		return r
	}, name)
	return name[max(0, len(name)-longestName):]
}
