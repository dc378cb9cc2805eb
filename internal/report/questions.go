package report

import (
	"cmp"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

func openQuestions(r schemas.Report) []part {
	open := list.Where(r.Clarifications, func(c schemas.Clarification) bool { return c.Status == schemas.Open })
	if len(open) == 0 {
		return nil
	}
	intro := say.F("%s for you. Answer in the console, or with the command under each.", text.Count(len(open), "question"))
	return append([]part{section(kindPlain, "Open questions", schemas.Block{Text: intro})}, list.Map(open, func(c schemas.Clarification) part {
		return section(kindEntry, join(dot, c.ID, stake(c)), slices.Concat(
			[]schemas.Block{{Text: c.Prefixed()}, {Items: options(c)}},
			Background(c),
			[]schemas.Block{{Code: run.AnswerCommand(r.Task, c)}},
		)...)
	})...)
}

func stake(c schemas.Clarification) string {
	switch c.Blocks {
	case schemas.BlocksNothing:
		if len(c.OptionIDs) > 0 { // no run waits for okstra's own question on a held change, yet the verdict hangs on it
			return ""
		}
		return "blocks nothing"
	case schemas.BlocksApproval:
		return "blocks approval"
	default:
		return "blocks the next phase"
	}
}

func options(c schemas.Clarification) []string {
	items := make([]string, len(c.Options))
	for i, option := range c.Options {
		items[i] = say.F("(%d) %s", i+1, option)
	}
	return items
}

// Background returns what to read before answering c, besides its statement and its options.
func Background(c schemas.Clarification) []schemas.Block {
	return []schemas.Block{
		facts("", fact{"Category", string(c.Category)}, fact{"Ticket", c.Ticket}, fact{"Checked", c.Checked}, fact{"Only a person can know", c.HumanOnly},
			fact{"Recommended", c.Recommended}, fact{"Why", c.Why}),
		{Code: c.Detail},
		{Table: c.Compare},
	}
}

func answeredQuestions(all []schemas.Clarification) []schemas.Block {
	closed := list.Where(all, func(c schemas.Clarification) bool { return c.Status != schemas.Open })
	return list.Map(closed, func(c schemas.Clarification) schemas.Block {
		picked, status := join("; ", c.Picked...), string(c.Status)
		if picked == c.Answer {
			picked = ""
		}
		if c.Disposition != schemas.AsAnswer {
			status = join(dot, status, string(c.Disposition))
		}
		return facts(join(dot, c.ID, status), fact{"Question", c.Prefixed()}, fact{"Answer", c.Answer}, fact{"Picked", picked})
	})
}

// departure words the answer to the clarification called id.
func departure(all []schemas.Clarification, id string) string {
	i := slices.IndexFunc(all, func(c schemas.Clarification) bool { return c.ID == id })
	if i < 0 {
		return id
	}
	return join(" "+page.Pointer+" ", join(" ", id, all[i].Statement), cmp.Or(join("; ", all[i].Picked...), all[i].Answer))
}
