package config

import "strings"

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
