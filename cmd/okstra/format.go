package main

import (
	"fmt"
	"strings"

	"okstra/internal/lang"
	"okstra/internal/report"
	"okstra/internal/run"
)

func reportFormats() []string { return []string{"text", "markdown", "json", "sarif", "brief"} }

// printReport prints a run in one of the [reportFormats]. Text is for the reader, and Markdown is what report.md holds.
func (a *app) printReport(s run.State, format string, reader lang.Language) (err error) {
	switch format {
	case "text":
		_, err = fmt.Fprint(a.stdout, report.For(s, reader).Text(s.Report(), a.width()))
	case "markdown", "md":
		_, err = a.stdout.Write(report.AsStored(s).Markdown(s.Report()))
	case "json":
		err = a.printJSON(s.Report())
	case "sarif":
		err = a.printJSON(report.SARIF(s.Report()))
	case "brief":
		if len(s.Unmended()) == 0 {
			return fmt.Errorf("run %s has no upheld finding to make a brief of", s.Ref)
		}
		_, err = fmt.Fprint(a.stdout, report.Brief(s.Unmended()))
	default:
		err = fmt.Errorf("unknown format %.40q; choose from: %s", format, strings.Join(reportFormats(), ", "))
	}
	return err
}
