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
