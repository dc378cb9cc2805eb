package techverification

import (
	"testing"

	"okstra/schemas"
)

func TestAFactIsSettledOnlyByWhatWasRun(t *testing.T) {
	ran := func(result schemas.FactResult) schemas.Experiment {
		return schemas.Experiment{Command: "sh try.sh", Output: "ok", Result: result}
	}
	yes, no, unsure := ran(schemas.FactSupported), ran(schemas.FactRefuted), ran(schemas.FactInconclusive)
	hearsay := schemas.Experiment{Result: schemas.FactSupported}
	for want, cases := range map[schemas.FactResult][][]schemas.Experiment{
		schemas.FactSupported:    {{yes}, {yes, unsure}},
		schemas.FactRefuted:      {{no, no}, {no, hearsay}},
		schemas.FactInconclusive: {nil, {unsure}, {hearsay}, {yes, yes, no}},
	} {
		for _, experiments := range cases {
			if got := resultOf(experiments); got != want {
				t.Errorf("%+v is %s, want %s", experiments, got, want)
			}
		}
	}
}

func TestARerunMustPrintWhatWasQuoted(t *testing.T) {
	const output = "=== RUN TestRetry\nretries:   10\n--- PASS: TestRetry (0.03s)\nok  \tshop\t0.412s\nloading... done\n"
	for quoted, want := range map[string]bool{
		"retries: 10": true, "$ go test\nok shop 0.2s": true, "=== RUN TestRetry ... --- PASS: TestRetry (0.00s)": true, "loading... done": true,
		"retries: 1": false, "retries: 10\nFAIL": false, "...": false, "0.412s": false,
	} {
		if shows(output, quoted) != want {
			t.Errorf("%q: want %t", quoted, want)
		}
	}
}
