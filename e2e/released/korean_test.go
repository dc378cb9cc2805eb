package released

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/koreantest"
)

func TestWhatTheReleaseStoredIsDrawnInKoreanToo(t *testing.T) {
	t.Parallel()
	types := koreantest.Check(t, first.copied(t).Dir, false)
	slices.Sort(types)
	rig.Equal(t, "the task types", len(slices.Compact(types)), 12)
}

// englishInKorean shows each stored run in Korean, and returns the words that are left: names, commands, and what others wrote.
func (p *project) englishInKorean() map[string]string {
	left, word := map[string]string{}, regexp.MustCompile(`[A-Za-z]{3,}`)
	foldTag := regexp.MustCompile(`</?(details|summary)>`)
	note := func(name string, shown rig.Result) {
		words := word.FindAllString(foldTag.ReplaceAllString(shown.Want(0).Stdout, " "), -1)
		slices.Sort(words)
		left[name] = strings.Join(slices.Compact(words), " ")
	}
	p.Env = append(p.Env, "TZ=UTC")
	note("the run in Korean", p.Okstra("show", "shop/korean", "--format", "markdown"))
	p.Env = append(p.Env, "LANG=ko_KR.UTF-8")
	for _, r := range p.release.storedRuns(p.t) {
		note(r.dir, p.Okstra("show", r.task(), "--run", r.ref()))
	}
	return left
}
