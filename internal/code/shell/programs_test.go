package shell

import "testing"

func TestWhichHooksRunNoCode(t *testing.T) {
	for script, want := range map[string]bool{
		"#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { printf >&2 missing; exit 2; }\ngit lfs pre-push \"$@\"\n":             true,
		"#!/usr/bin/env bash\nscan() { gitleaks git; }\nwhile read -r a b; do git log \"$b\" | grep -q WIP && exit 1; done; scan": true,
		"exec ggshield secret scan pre-push": true,
		"#!/usr/bin/env python3\ntrue":       false,
		"npm test":                           false,
		"./scripts/test":                     false,
		"exec sh check.sh":                   false,
		". ./env":                            false,
		"echo $(make)":                       false,
		"$TOOL":                              false,
		"PATH=bin:$PATH; grep x y":           false,
		"git submodule foreach make":         false,
		"git my-alias":                       false,
		"if then":                            false,
	} {
		if got := RunsNoCode(script); got != want {
			t.Errorf("%q: got %t", script, got)
		}
	}
}
