package text

import (
	"cmp"
	"slices"
	"strings"
)

// SecretNames lists the variables of environ that hold a secret, or lead to an agent that does.
func SecretNames(environ []string) []string {
	var names []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if NamedLikeSecret(name) || URLPassword(value) != "" || strings.HasSuffix(name, "AUTH_SOCK") || strings.HasSuffix(name, "ASKPASS") {
			names = append(names, name)
		}
	}
	return names
}

var urlPassword = Pattern(`://[^:/@\s]*:([^/\s]+)@|https?://([^:/@\s]{20,})@`)

// URLPassword returns the secret of a URL in value: its password or, over HTTP, a user name too long to be a person's.
func URLPassword(value string) string {
	if !strings.Contains(value, "@") || !strings.Contains(value, "://") {
		return ""
	}
	if match := urlPassword().FindStringSubmatch(value); match != nil {
		return cmp.Or(match[1], match[2])
	}
	return ""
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

// NamedLikeSecret reports whether a variable's name says that it may hold a secret.
func NamedLikeSecret(name string) bool {
	name = strings.ToUpper(name)
	words := strings.Split(name, "_")
	if slices.Contains(placeWords, words[len(words)-1]) || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	return slices.ContainsFunc(secretMarks, func(mark string) bool { return strings.Contains(name, mark) }) ||
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(secretWords, word) })
}
