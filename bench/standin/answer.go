package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"time"
)

// The answers are written out, since the packages that have their types would slow every start.
const (
	finding = `{"id":"%d","title":"Item %[1]d has no guard","detail":"Nothing checks item %[1]d before it is used.","severity":"major",` +
		`"evidence":[{"path":"p0/f0.go","line":3,"quote":"const item0 = 0"}]}`
	vote   = `{"id":%q,"verdict":"AGREE","reason":"I looked for a guard, and there is none."}`
	report = `{"summary":"The stand-ins agree.","next":{"phase":"implementation-option-selection","rationale":"The cause is known."},` +
		`"body":{"leadingCause":"EA-001","causes":[{"id":"EA-001","statement":"A guard is missing.","findings":["F-001"]}]}}`
)

// answer prints the step's answer when it is due.
func answer(due time.Time, findings, workers int) {
	must(io.Copy(io.Discard, os.Stdin))
	text := report
	switch os.Getenv("OKSTRA_STEP") {
	case "analyse":
		text = analysis(findings, workers)
	case "vote":
		text = ballot()
	}
	time.Sleep(time.Until(due))
	fmt.Println(text)
}

// analysis holds this worker's share of the findings. The workers are w1 and up.
func analysis(findings, workers int) string {
	var share []string
	for n := must(strconv.Atoi(strings.TrimPrefix(os.Getenv("OKSTRA_WORKER"), "w"))); n <= findings; n += workers {
		share = append(share, fmt.Sprintf(finding, n))
	}
	return `{"findings":[` + strings.Join(share, ",") + "]}"
}

func ballot() string {
	var input struct{ Items []struct{ ID string } }
	if err := json.Unmarshal(must(os.ReadFile(os.Getenv("OKSTRA_INPUT"))), &input); err != nil {
		log.Fatal(err)
	}
	var votes []string
	for _, item := range input.Items {
		votes = append(votes, fmt.Sprintf(vote, item.ID))
	}
	return `{"votes":[` + strings.Join(votes, ",") + "]}"
}
