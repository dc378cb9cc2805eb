package text

import "strings"

// SecretNames lists the variables of environ that hold a secret, or lead to an agent that does.
func SecretNames(environ []string) []string {
	var names []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if namedLikeSecret(name) || passwordForms(value) != nil || strings.HasSuffix(name, "AUTH_SOCK") || strings.HasSuffix(name, "ASKPASS") {
			names = append(names, name)
		}
	}
	return names
}
