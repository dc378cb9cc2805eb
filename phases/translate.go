package phases

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"okstra/internal/lang"
	"okstra/internal/report"
	"okstra/internal/report/translate"
	"okstra/internal/run"
	"okstra/phases/lead"
)

// One answer has to hold all of a translation.
const mostToTranslate = 150 << 10

// Translate writes a run's report in another language, beside the report. It takes one dispatch, and none
// when that file is there. Of a report that has changed since, only the new passages are sent.
func (e *Engine) Translate(ctx context.Context, r translate.Request) (result translate.Result, err error) {
	tag, err := translate.Tag(r.Language)
	if err != nil {
		return result, err
	}
	about, err := e.Store.Load(r.About)
	if err != nil {
		return result, err
	}
	if about.Outcome == nil {
		return result, fmt.Errorf("run %s has no report yet; finish it with `okstra resume %s`, or name another with --run", about.Ref, about.Task)
	}
	final := lead.ConcludedReport(about)
	language := lang.Named(r.Language) // with a catalogue, okstra words its own labels
	if language != lang.English {
		tag = string(language)
	}
	source := report.For(about, language).Lay(final)
	file := translate.FileFor(e.Store.Dir(about.Ref), tag, source.Markdown())
	standing, err := file.Standing()
	if result.Path, result.Skipped = file.Path, standing == translate.Current; err != nil || result.Skipped {
		return result, err
	}
	record := translate.Record{About: about.Ref, Tag: tag, Texts: map[string]string{}}
	if standing == translate.Outdated {
		record.Texts = translate.Earlier(e.Store, about.Ref, tag)
	}
	passages := slices.DeleteFunc(translate.Passages(source, final), func(p translate.Passage) bool {
		return record.Texts[p.Text] != "" || p.IsIn(language)
	})
	if size := len(lead.JSON(passages)); size > mostToTranslate {
		return result, fmt.Errorf("the report has %d KB of prose, and one dispatch translates up to %d KB; a new run with --language writes it in that language",
			size>>10, mostToTranslate>>10)
	}
	if result.Passages = len(passages); len(passages) > 0 {
		if r.Starting != nil {
			r.Starting(len(passages))
		}
		side := aside{about: about, worker: r.Worker, title: "Translation into " + r.Language, language: r.Language}
		_, err := runAside(ctx, e, side, func(l *lead.Lead) (translate.Record, error) {
			answer, err := gatherTranslation(ctx, l, passages)
			maps.Copy(record.Texts, answer.Of(passages))
			result.Usage = l.State().Usage()
			return record, err
		})
		if err != nil {
			return result, err
		}
	}
	result.Replaced, err = file.Write(translate.Apply(source, record.Texts).Markdown())
	return result, err
}

func gatherTranslation(ctx context.Context, l *lead.Lead, passages []translate.Passage) (translate.Answer, error) {
	if _, err := l.Snapshot(ctx); err != nil {
		return translate.Answer{}, err
	}
	input := struct {
		Passages []translate.Passage `json:"passages"`
	}{passages}
	return gatherOne(ctx, l, "translation", lead.Batch[translate.Answer]{
		Key: string(translate.Step), Step: translate.Step, Workers: l.State().Active(run.RoleAnalyser),
		Assign: lead.Everyone(lead.Assignment{Duty: string(translate.Step), Data: input}),
		Check:  func(a translate.Answer) []string { return a.Faults(passages) },
	})
}
