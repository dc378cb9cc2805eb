// Package models is the one catalogue of the models that okstra knows by name. It offers and prices them,
// and forbids none: a worker may name any model that its CLI takes.
package models

import (
	"slices"
	"strings"
)

// A Price is in dollars per million tokens.
type Price struct{ Input, Cached, Output float64 }

type model struct {
	provider, name string
	// usual marks the model that the CLI runs when it is given none.
	usual bool
	// price is zero for a CLI that reports its cost, and for an alias.
	price Price
}

// All of this was read on 2026-12-25. The names are from Claude Code 2.1.328's aliases, from Codex 0.169.0's
// `codex debug models`, less those that it hides or would replace, and from Gemini CLI 0.61.0's reference.
// The prices are OpenAI's standard ones for requests of up to 272,000 tokens; docs/reference/providers.md has the sources.
var catalogue = [...]model{
	{provider: "claude", name: "fable"},
	{provider: "claude", name: "opus"},
	{provider: "claude", name: "sonnet"},
	{provider: "claude", name: "haiku"},
	{provider: "codex", name: "gpt-6.1-sol", price: Price{2, 0.10, 10}, usual: true},
	{provider: "codex", name: "gpt-6-astra", price: Price{10, 1, 50}},
	{provider: "codex", name: "gpt-6-sol", price: Price{2, 0.20, 10}},
	{provider: "codex", name: "gpt-6-luna", price: Price{0.10, 0.01, 0.50}},
	{provider: "codex", name: "gpt-6.1-terra", price: Price{1, 0.05, 5}},
	{provider: "gemini", name: "auto", usual: true},
	{provider: "gemini", name: "pro"},
	{provider: "gemini", name: "flash"},
	{provider: "gemini", name: "flash-lite"},
}

// Names lists a provider's models.
func Names(provider string) (names []string) {
	for _, m := range catalogue {
		if m.provider == provider {
			names = append(names, m.name)
		}
	}
	return names
}

// Default returns the model of a worker that nobody gives one, in any role, or "" where that depends on the account.
// okstra never passes it on, so the CLI's own settings come first.
func Default(provider string) string {
	if i := slices.IndexFunc(catalogue[:], func(m model) bool { return m.provider == provider && m.usual }); i >= 0 {
		return catalogue[i].name
	}
	return ""
}

// PriceOf returns the list price of a provider's model, if it is known.
func PriceOf(provider, name string) (Price, bool) {
	for _, m := range catalogue {
		if m.provider == provider && strings.EqualFold(m.name, name) {
			return m.price, m.price != Price{}
		}
	}
	return Price{}, false
}
