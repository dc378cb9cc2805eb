package brief

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func parsed(t *testing.T, source string) Brief {
	t.Helper()
	b, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func asked(b Brief, glossary string) (statements []string) {
	for _, q := range b.Questions(glossary) {
		statements = append(statements, strings.TrimSuffix(q.String()+" ⇒ "+q.Term, " ⇒ "))
	}
	return statements
}

func wantRemarks(t *testing.T, got []Remark, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(r Remark, start string) bool { return strings.HasPrefix(fmt.Sprint(r.Line, " ", r.Text), start) }) {
		t.Errorf("got %v, want %q", got, want)
	}
}

const (
	partial  = "---\nreporter-confirmations: partial\n---\n"
	reporter = "## Source Material\nTotals are wrong.\n"
)

func TestWhatABriefIsWarnedOf(t *testing.T) {
	for rule, c := range map[string]struct {
		source string
		want   []string
	}{
		"plain words miss no rule":                           {"it fails\n\n## Additions\n- a flag\n## Open questions\n- why?\n\nGeneral: slow", nil},
		"labelled additions apart from the source miss none": {reporter + "## Additions\n- evidence-link: a.go,\n  line 4\n  - and its test\n- format-conversion: 3 rows\n## Open questions\nNone.", nil},
		"an addition needs a label":                          {reporter + "## Augmentation\n- it is the cache,\n  I think", []string{"4 this addition has no label"}},
		"an addition stays out of the reporter's words":      {reporter + "### Log\n- evidence-link: a.go", []string{"4 this evidence-link: row is among"}},
		"additions need source material":                     {"# T\n- evidence-link: a.go", []string{"0 there are additions, but no words"}},
		"an open question needs a prefix":                    {reporter + "## Open Questions\n- why?", []string{"4 this question has no prefix"}},
		"rows without reporter-confirmations get a notice":   {"# T\n\n- intent-check: guests too?\n- conversion-block: the picture", []string{"3 rows like this await the reporter"}},
		"complete does not fit an open row":                  {"---\nreporter-confirmations: complete\n---\n# T\n- intent-check: guests?", []string{"5 this row has no [CONFIRMED"}},
		"a mark has a date and a reply":                      {"# T\n- intent-check: a? [CONFIRMED by mail]\n- intent-check: b? [CONFIRMED → RC-1]", []string{"2 the mark lacks", "3 the mark lacks"}},
		"the reply is under Reporter Confirmations":          {"# T\n- intent-check: a? [CONFIRMED 2026-01-05 → RC-2]\n## Reporter Confirmations\n- RC-1: yes\n- RC-2:", []string{"2 RC-2 is not under"}},
		"an inference needs its check":                       {reporter + "## Additions\n- intent-inference: guests too", []string{"4 each intent-inference: needs"}},
		"front matter that is not read is named":             {"---\nout-of-scope: *.pb.go\n---\nscan it", []string{"1 the front matter is not valid YAML"}},
		"a placeholder is named":                             {"---\nbrief-for: fix\n---\n# T\n## Expected\n- TBD", []string{"6 \"TBD\" is a placeholder"}},
		"words typed into a hint are not lost unseen":        {"---\nbrief-for: fix\n---\n# T\n<!-- okstra: A title: mine -->\n<!-- okstra: A title\nmore", []string{"5 this hint was changed", "6 this hint is broken"}},
	} {
		t.Run(rule, func(t *testing.T) { wantRemarks(t, parsed(t, c.source).Check(), c.want...) })
	}
}

func TestAnInferenceIsAGuessUntilItsCheckHasAMarkAndAReply(t *testing.T) {
	const inferences = reporter + "## Additions\n- intent-inference: guests must pay\n- intent-inference: only euros\n## Open questions\n"
	const replies = "\n## Reporter Confirmations\n### RC-001\n> Yes.\n- **RC-2**: Right."
	for checks, want := range map[string]string{
		"": "guests must pay|only euros",
		"- intent-check: Only euros? [CONFIRMED 2026-01-05 → RC-1]\n- intent-check: guests must pay?":           "guests must pay",
		"- intent-check: only euros? [CONFIRMED 2026-01-05 → RC-3]":                                             "guests must pay|only euros",
		"- intent-check: only euros? [CONFIRMED]":                                                               "guests must pay|only euros",
		"- intent-check: who? [CONFIRMED 2026-01-05 -> RC-1]":                                                   "guests must pay|only euros",
		"- intent-check: who? [CONFIRMED 2026-01-05 -> RC-1]\n- intent-check: what? [confirmed 5 Jan 26, rc-2]": "",
	} {
		b := parsed(t, inferences+checks+replies)
		var got []string
		for _, guess := range b.Guesses() {
			got = append(got, guess.Words)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q leaves the guesses %q, want %q", checks, got, want)
		}
		guessed := strings.Contains(want, "guests")
		if strings.Contains(b.Trusted(), "guests must pay") == guessed || strings.Contains(b.Reading(), "- guests must pay") != guessed {
			t.Errorf("%q: a requirement may quote %q, and workers are told %q", checks, b.Trusted(), b.Reading())
		}
		if slices.ContainsFunc(b.Wants(), func(want string) bool { return strings.Contains(want, "guests") }) {
			t.Errorf("%q: an addition is among the wants %q", checks, b.Wants())
		}
	}
}

func TestEvidenceLinksAndFormatConversionsAreTrusted(t *testing.T) {
	b := parsed(t, partial+reporter+"## Additions\n- evidence-link: cart.go\n- format-conversion: the picture shows NaN")
	if len(b.Questions("")) > 0 || !strings.Contains(b.Trusted(), "the picture shows NaN") || !strings.Contains(b.Reading(), "Trust evidence-link and format-conversion") {
		t.Errorf("asked %v, with the reading %q", b.Questions(""), b.Reading())
	}
	if reading := parsed(t, "it fails").Reading(); reading != "" {
		t.Errorf("a brief with no addition costs the words %q", reading)
	}
}

func TestATerminologyMappingThatTheGlossaryLacksIsAQuestion(t *testing.T) {
	const glossary = "# Glossary\n- \x1b[1m**Cart**\x1b[0m: what a customer has picked\n| Line item | a row |\n## Voucher\nSKU — an article"
	b := parsed(t, "# T\n- terminology-mapping: basket → `cart` (see cart.go)\n- terminology-mapping: row -> line item\n- terminology-mapping: code = SKU\n"+
		"- terminology-mapping: coupon → vouchr\n- terminology-mapping: buyer → customer\n- terminology: basket or cart?")
	want := []string{"terminology-mapping: coupon → vouchr ⇒ Voucher", "terminology-mapping: buyer → customer", "terminology: basket or cart? ⇒ Cart"}
	if diff := cmp.Diff(want, asked(b, glossary)); diff != "" {
		t.Error(diff)
	}
}

func TestAGeneralRowIsAnOrdinaryQuestionAndProseIsNot(t *testing.T) {
	b := parsed(t, "# T\nGeneral: it is slow\n- general: which release?\n## Source Material\n- general: tidy up\n## Open questions\n- **General:** who reviews?")
	if diff := cmp.Diff([]string{"general: which release?", "general: who reviews?"}, asked(b, "")); diff != "" || b.Questions("")[0].Blocks {
		t.Error(diff, b.Questions(""))
	}
	if many := parsed(t, strings.Repeat("- general: why?\n", 2*maxQuestions)); len(many.Questions("")) != maxQuestions {
		t.Errorf("%d questions", len(many.Questions("")))
	}
}

func TestFrontMatterGivesListsInEitherForm(t *testing.T) {
	b := parsed(t, "# T\n---\nScan_Scope: [a, b c]\nout-of-scope: vendor, *.pb.go\npriority-lenses:\ncandidate-cap: 3\n---\n")
	want := map[string]Field{"scan-scope": {3, []string{"a", "b c"}}, "out-of-scope": {4, []string{"vendor", "*.pb.go"}}, "candidate-cap": {6, []string{"3"}}}
	if diff := cmp.Diff(want, b.Fields); diff != "" {
		t.Error(diff)
	}
}

func TestATemplateLeftUnfilledBecomesNoRequirement(t *testing.T) {
	for _, taskType := range Types() {
		template, _ := Template(taskType)
		if _, err := Parse(template + "- TBD\n"); err == nil || !strings.Contains(err.Error(), "not filled in") {
			t.Errorf("%s: %v", taskType, err)
		}
		const words = "Totals are wrong."
		b := parsed(t, strings.Replace(template, "Add nothing here. -->\n", "Add nothing here. -->\n"+words+"\n", 1))
		if pasted := parsed(t, strings.ReplaceAll(b.Text, "<!-- okstra: ", "<!--\u00A0okstra:\u00A0")); pasted.Filled() != b.Filled() || len(pasted.Check()) > 0 {
			t.Errorf("%s with no-break spaces: %q, %v", taskType, pasted.Filled(), pasted.Check())
		}
		if b.Title != words || !slices.Equal(b.Wants(), []string{words}) || len(b.Check())+len(b.Rows)+len(b.EndStates()) > 0 {
			t.Errorf("%s: the title is %q, the wants %q, the remarks %v and the rows %v", taskType, b.Title, b.Wants(), b.Check(), b.Rows)
		}
		if body := strings.TrimSpace(b.Body()); body != "## Source Material\n\n"+words || parsed(t, b.Filled()).Title != words {
			t.Errorf("%s: workers get %q", taskType, b.Filled())
		}
	}
}

func TestWhateverIsTypedBetweenTheHintsReachesTheWorkers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		template, _ := Template(rapid.SampledFrom(Types()).Draw(t, "type"))
		pieces := strings.SplitAfter(template, "-->\n")
		typed := rapid.SampledFrom([]string{"words", "- a <b> c", "```\ncode\n```", "### own\nmore", "<!-- mine -->", "- general: why?"}).Draw(t, "typed")
		pieces[rapid.IntRange(0, len(pieces)-1).Draw(t, "at")] += typed + "\n"
		b, err := Parse(strings.Join(pieces, ""))
		if err != nil || !strings.Contains(b.Filled(), typed) || strings.Contains(b.Filled(), "okstra:") {
			t.Fatalf("%v\n%s", err, b.Filled())
		}
	})
}

const groupContext = "# Group context: shop\n## Goal\nSell.\n## Scope\nThe cart.\n## Constraints\nNone.\n## Order of tasks\n1. `shop/cart`: first\n2. pay and mail, since api is done\n3. Tidy up\n"

func TestAGroupsContextIsChecked(t *testing.T) {
	for rule, c := range map[string]struct {
		context string
		want    []string
	}{
		"a whole one misses no rule":  {groupContext, nil},
		"free text stays accepted":    {"# Notes\nTODO\n## Scope\nThe cart.", nil},
		"all four sections are there": {strings.Replace(groupContext, "## Scope\n", "", 1), []string{`0 the section "Scope" is missing`}},
		"no placeholder is left":      {strings.Replace(groupContext, "Sell.", "TBD", 1), []string{`3 "TBD" is a placeholder`}},
		"it has the group's own name": {strings.Replace(groupContext, ": shop", ": blog", 1), []string{"1 the title does not name this group"}},
		"the skeleton is not filled":  {GroupSkeleton("shop"), []string{`3 the section "Goal" is not`, `7 the section "Scope"`, `11 the section "Constraints"`, `15 the section "Order of tasks"`}},
	} {
		t.Run(rule, func(t *testing.T) { wantRemarks(t, GroupContext(c.context).Check("shop"), c.want...) })
	}
	if got := GroupContext(GroupSkeleton("shop")).Filled(); got != "# Group context: shop" {
		t.Errorf("workers get %q", got)
	}
}

func TestTheOrderOfTasksIsReadFromTheStartOfEachItem(t *testing.T) {
	order := GroupContext(groupContext).Order(func(word string) string {
		return map[string]string{"shop/cart": "cart", "pay": "pay", "mail": "mail", "api": "api"}[word]
	})
	if got := fmt.Sprint(order); got != "[[cart] [pay mail]]" {
		t.Error(got)
	}
}
