package main

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"okstra/app/demo"
)

const templateTarget = 6000

// material matches what a prompt holds of its task: the brief, attachments and paragraphs of JSON.
// All else counts as template text, the shape of the answer too.
var material = regexp.MustCompile(`(?ms)^<brief>$.*?^</brief>$|^<attachment>$.*?^</attachment>$|^\[?\{".*?\n$`)

// related matches other tasks' conclusions, which are material too, between their heading and the next.
var related = regexp.MustCompile(`(?ms)(^# What related tasks concluded\n).*?(^# )`)

func templateText(prompt string) string {
	prompt = related.ReplaceAllString(prompt, "$1\n\n$2")
	shape := max(strings.LastIndex(prompt, "# Your answer"), 0)
	return material.ReplaceAllString(prompt[:shape], "") + prompt[shape:]
}

// prompts measures the template text in each prompt that the demos save, with every task type among them.
func (b *bench) prompts(ctx context.Context) ([]row, error) {
	p, err := b.newOperator()
	if err != nil {
		return nil, err
	}
	defer p.close()
	saved := func(taskType string) []string {
		paths, _ := filepath.Glob(p.path("*/project/.okstra/tasks/*/*/runs/" + taskType + "/*/prompts/*.md"))
		return paths
	}
	for _, goal := range demo.Goals() {
		if len(saved(goal)) > 0 {
			continue // it lay on the way to an earlier goal
		}
		if _, err := p.okstra(ctx, "demo", goal, "--dir", p.path(goal), "--plain", "--fast", "--yes"); err != nil {
			return nil, err
		}
	}
	sizes := each(saved("*"), func(path string) int { return len(templateText(readFile(path))) })
	if len(sizes) == 0 {
		return nil, fmt.Errorf("the demos saved no prompts in %s", p.home)
	}
	return []row{{
		measure: "Template text in a prompt, the largest", backend: onPty,
		ours: fmt.Sprintf("%d bytes", slices.Max(sizes)), detail: fmt.Sprintf("median %d of %d dispatches", median(sizes), len(sizes)),
		target: fmt.Sprintf("≤ %d bytes", templateTarget), met: slices.Max(sizes) <= templateTarget,
	}}, nil
}
