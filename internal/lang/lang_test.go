package lang

import "testing"

func TestTheConfigOrElseTheLocalePicksTheLanguage(t *testing.T) {
	for _, c := range []struct {
		name, configured, all, messages, lang string
		want                                  Language
	}{
		{name: "nothing is English"},
		{name: "the config's ko", configured: "ko", lang: "en_US.UTF-8", want: Korean},
		{name: "the config's Korean", configured: "Korean", want: Korean},
		{name: "the config's ko-KR", configured: "ko-KR", want: Korean},
		{name: "the config's en beats a Korean locale", configured: "en", all: "ko_KR.UTF-8"},
		{name: "a language with no catalogue is English", configured: "ja", lang: "ko_KR.UTF-8"},
		{name: "LANG", lang: "ko_KR.UTF-8", want: Korean},
		{name: "LC_MESSAGES beats LANG", messages: "C", lang: "ko_KR.UTF-8"},
		{name: "LC_ALL beats LC_MESSAGES", all: "ko_KR.utf8", messages: "C", want: Korean},
		{name: "Konkani is not Korean", lang: "kok_IN"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("LC_ALL", c.all)
			t.Setenv("LC_MESSAGES", c.messages)
			t.Setenv("LANG", c.lang)
			if got := Choose(c.configured); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestATextIsWordedInEachLanguage(t *testing.T) {
	const round = "Round %s of votes on the plan: %s to check."
	for _, c := range []struct {
		name            string
		word            func(Language) string
		english, korean string
	}{
		{"one", func(l Language) string { return l.N(1, "1 needs you", "%d need you") }, "1 needs you", "확인 필요 1건"},
		{"several", func(l Language) string { return l.N(2, "1 needs you", "%d need you") }, "2 need you", "확인 필요 2건"},
		{"none", func(l Language) string { return l.N(0, "%d item", "%d items") }, "0 items", "항목 0개"},
		{"a missing text falls back to English", func(l Language) string { return l.T("%d%% of %q", 1200, "x") }, `1200% of "x"`, `1200% of "x"`},
		{
			"a user's text is never looked up", func(l Language) string { return l.T(round, "2", "%d items") },
			"Round 2 of votes on the plan: %d items to check.", "계획 투표 2라운드: %d items를 확인합니다.",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.word(English) != c.english || c.word(Korean) != c.korean {
				t.Errorf("got %q and %q, want %q and %q", c.word(English), c.word(Korean), c.english, c.korean)
			}
		})
	}
}

func TestATokenThatTheCatalogueLacksStaysAsItIs(t *testing.T) {
	got := [...]string{Korean.Name("schemas.Status", "running"), Korean.Name("schemas.Status", "50%s"), English.Name("schemas.Status", "running")}
	if want := [...]string{"실행 중", "50%s", "running"}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
