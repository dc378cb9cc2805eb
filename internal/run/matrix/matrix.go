// Package matrix holds what each candidate's test did on each candidate's code.
// The lead journals it cell by cell, and the console and the report lay it out.
package matrix

import (
	"slices"
	"strconv"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/schemas"
)

// The steps that a matrix is made of. A run has one grid for each attempt, counted from 1.
var (
	gridStep = run.Step[[]Row]{Key: "matrix/grid"}
	gateStep = run.Step[Result]{Key: "matrix/gate"}
	cellStep = run.Step[Cell]{Key: "matrix/cell"}
)

// Steps lists those steps, for a task type's own list.
func Steps() []run.AnyStep { return []run.AnyStep{gridStep, gateStep, cellStep} }

// GridStep names the candidates of an attempt.
func GridStep(attempt int) run.Step[[]Row] { return gridStep.For(strconv.Itoa(attempt)) }

// GateStep says whether a candidate passed its own checks.
func GateStep(candidate string) run.Step[Result] { return gateStep.For(candidate) }

// CellStep is a run of one candidate's test on the code of one.
func CellStep(test, code string) run.Step[Cell] { return cellStep.For(test).For(code) }

// A Row is a candidate's code.
type Row struct {
	Candidate string `json:"candidate"`
	Worker    string `json:"worker,omitempty"`
	// Gate and Cells are read from their own steps. Cells has one for each row's test.
	Gate  Result `json:"-"`
	Cells []Cell `json:"-"`
}

// A Cell is what a test did on some code.
type Cell struct {
	Result Result `json:"result"`
	// Output is the end of what a test that failed printed.
	Output string `json:"output,omitempty"`
}

// Result is what a cell shows. Only Passed counts for a candidate.
type Result string

// The results.
const (
	Pending Result = ""
	Passed  Result = "passed"
	Failed  Result = "failed"
	// NotBuilt is for a test that could not be built or run to its end on that code.
	NotBuilt Result = "not-built"
	// Void is for a test that was not shown to fail without a change or only searches the source, and for a candidate that has none to offer.
	Void Result = "void"
)

func (r Result) String() string {
	switch r {
	case Pending:
		return "…"
	case NotBuilt:
		return "not built"
	case Void:
		return "not counted"
	default:
		return string(r)
	}
}

// A Matrix has a row for each candidate of one attempt.
type Matrix []Row

// Of returns an attempt's matrix as far as it is filled. A cell that cannot be read is pending.
func Of(s run.State, attempt int) Matrix {
	rows, err := GridStep(attempt).Result(s)
	if err != nil {
		return nil
	}
	for i, code := range rows {
		rows[i].Gate, _ = GateStep(code.Candidate).Result(s)
		for _, test := range rows {
			cell, _ := CellStep(test.Candidate, code.Candidate).Result(s)
			rows[i].Cells = append(rows[i].Cells, cell)
		}
	}
	return rows
}

// Latest returns the matrix of the run's latest attempt, or nil.
func Latest(s run.State) Matrix {
	attempt := 0
	for GridStep(attempt + 1).Taken(s) {
		attempt++
	}
	return Of(s, attempt)
}

// Foreign lists the other candidates whose tests had result on the code of one.
func (m Matrix) Foreign(candidate string, result Result) (tests []string) {
	for _, row := range m {
		for i, cell := range row.Cells {
			if test := m[i].Candidate; row.Candidate == candidate && test != candidate && cell.Result == result {
				tests = append(tests, test)
			}
		}
	}
	return tests
}

// Table lays the matrix out, with the authors. If no test counts, as for a refactor, the tests get no columns.
func (m Matrix) Table() *schemas.Table {
	counts := slices.ContainsFunc(m, func(row Row) bool {
		return slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.Result != Void })
	})
	head := []string{"Code", "Own checks"}
	for _, row := range m {
		if counts {
			head = append(head, say.F("Test of %s", row.Candidate))
		}
	}
	return schemas.NewTable(head, m, func(row Row) []string {
		cells := []string{say.F("%s %s", row.Candidate, row.Worker), row.Gate.String()}
		for _, cell := range row.Cells[:len(head)-len(cells)] {
			cells = append(cells, cell.Result.String())
		}
		return cells
	})
}

// QuestionKey begins the key of the question that asks what is to become of the picked candidate.
const QuestionKey = "picked/"
