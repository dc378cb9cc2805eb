package dispatch

import (
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/toolchain/testoutput"
)

func TestTheReportHasAllOfTheOutputAndNoSecret(t *testing.T) {
	r := newRig(t, "")
	r.job.Tests = &testoutput.Options{Root: r.job.Dir, Name: true}
	r.job.Shell = `echo 1..5001; echo "not ok 1 - $SHOP_TOKEN"; echo "# got $SHOP_TOKEN"; seq 2 5001 | sed 's/.*/ok & - test &/'`
	result := r.run("")
	report, ok := r.job.Report()
	if !ok || strings.Contains(result.Output, "not ok") || report.Counts != (testoutput.Counts{Passed: 5000, Failed: 1}) || !report.Named {
		t.Fatalf("%+v, named %t, after %d bytes of output", report.Counts, report.Named, len(result.Output))
	}
	if first := report.Tests[0]; first.Name != "[redacted SHOP_TOKEN]" || first.Said != "got [redacted SHOP_TOKEN]" {
		t.Errorf("the failure is %+v", first)
	}
}

func TestThePulseCountsTestsWhileTheyRun(t *testing.T) {
	r := newRig(t, "")
	r.job.Tests = &testoutput.Options{Root: r.job.Dir}
	r.job.Shell = `printf '1..3\nok 1 - a\nnot ok 2 - b\n'; until [ -e go ]; do sleep 0.05; done`
	r.must(r.Start(t.Context(), r.job)[0].Err)
	r.eventually("the counts", func() bool {
		pulse, _ := disk.ReadJSON[run.Pulse](r.job.Pulse)
		return pulse.Passed == 1 && pulse.Failed == 1
	})
	r.write("go", "")
	_, err := r.Wait(t.Context(), r.job)
	r.must(err)
}
