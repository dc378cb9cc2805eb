package config

import (
	"slices"
	"strings"
)

// A Worker is what provider[@effort][:model] says. The effort comes first because a model's name may hold any sign.
type Worker struct{ Provider, Effort, Model string }

// ParseWorker splits a worker's spec, and checks nothing.
func ParseWorker(spec string) Worker {
	head, model, _ := strings.Cut(strings.TrimSpace(spec), ":")
	name, effort, _ := strings.Cut(head, "@")
	return Worker{Provider: name, Effort: strings.ToLower(effort), Model: model}
}

func (w Worker) String() string {
	spec := w.Provider
	if w.Effort != "" {
		spec += "@" + w.Effort
	}
	if w.Model != "" {
		spec += ":" + w.Model
	}
	return spec
}

// IsEffort reports whether word has the form of a reasoning effort.
func IsEffort(word string) bool {
	return word != "" && word[0] != '-' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// Models lists those that the config names for a provider.
func (c Config) Models(provider string) (names []string) {
	own := Worker{Provider: provider, Model: c.Providers[provider].Model}
	for _, spec := range append([]string{own.String(), c.Writer, c.Critic, c.Executor}, c.Workers...) {
		if w := ParseWorker(spec); w.Provider == provider && w.Model != "" && !slices.Contains(names, w.Model) {
			names = append(names, w.Model)
		}
	}
	return names
}
