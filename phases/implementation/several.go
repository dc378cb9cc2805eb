package implementation

import (
	"fmt"
	"slices"
	"strings"

	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// readStages reads --stage: one number, or 0 and a list as in 2,4. With neither, any stage will do.
func readStages(option string) (wanted int, listed []int, err error) {
	if !strings.Contains(option, ",") {
		wanted, err = ledger.Number(option)
		return wanted, nil, err
	}
	for _, word := range strings.FieldsFunc(option, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := ledger.Number(word)
		if err != nil || n == 0 {
			return 0, nil, fmt.Errorf("the stages are %.40q; give their numbers, as in 2,4", option)
		}
		listed = append(listed, n)
	}
	if listed == nil {
		return 0, nil, fmt.Errorf("the stages are %.40q; give their numbers, as in 2,4", option)
	}
	return 0, listed, nil
}

// withNeeded returns the stages and all that they build on.
func withNeeded(plan schemas.Plan, numbers []int) []int {
	numbers = slices.Clone(numbers)
	for i := 0; i < len(numbers); i++ {
		stage, _ := ledger.Find(plan, numbers[i])
		for _, n := range stage.DependsOn {
			if !slices.Contains(numbers, n) {
				numbers = append(numbers, n)
			}
		}
	}
	return numbers
}

// chained reports whether --stage asks for one of the stages that remain.
func chained(option string, plan schemas.Plan, remaining []int) bool {
	_, listed, _ := readStages(option) // it was admitted
	return option == ledger.All || slices.ContainsFunc(withNeeded(plan, listed), func(n int) bool { return slices.Contains(remaining, n) })
}
