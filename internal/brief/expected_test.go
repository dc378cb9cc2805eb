package brief_test

import (
	"fmt"
	"testing"

	"okstra/internal/brief"
)

func TestValuesOnRecordAreTheItemsUnderExpectedValues(t *testing.T) {
	b, err := brief.Parse("# Scale up\n\n- `a.yaml`: `b: 1`\n\n## Expected values\n\n- `prod.yaml` has `replicas: 3` and `debug: false`\n- .env.example: PORT=80\n- the rest stays as it is\n")
	if got := fmt.Sprint(b.Expectations()); err != nil || got != "[{prod.yaml replicas: 3} {prod.yaml debug: false} {.env.example PORT=80}]" {
		t.Errorf("got %s (%v)", got, err)
	}
}
