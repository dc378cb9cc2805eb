package subject

import "testing"

func TestWhichTargetsMeanTheSameWork(t *testing.T) {
	for _, c := range []struct {
		was  Subject
		now  Target
		same bool
	}{
		{Subject{Kind: OfCheckout, Name: "branch a", Checkout: "a"}, Target{Kind: OfBranch, Name: "branch a"}, true},
		{Subject{Kind: OfBranch, Name: "branch a/b"}, Target{Kind: OfBranch, Name: "branch a-b"}, false},
		{Subject{Kind: OfBranch, Name: "branch A"}, Target{Kind: OfBranch, Name: "branch a"}, false},
		{Subject{Kind: OfBranch, Name: "branch pr-1"}, Target{Kind: OfPR, Name: "pull request #1"}, false},
		{Subject{Kind: OfBranch, Name: "branch a-staged"}, Target{Kind: OfStaged, Name: "what is staged", checkout: "a"}, false},
		{Subject{Kind: OfStaged, Name: "what is staged", Checkout: "a/b"}, Target{Kind: OfStaged, Name: "what is staged", checkout: "a-b"}, false},
		{Subject{Kind: OfStaged, Name: "what is staged"}, Target{Kind: OfStaged, Name: "what is staged", checkout: "a"}, true},
		{Subject{Kind: OfRange, Name: "main..", Checkout: "a"}, Target{Kind: OfRange, Name: "v1...a"}, true},
		{Subject{Kind: OfRange, Name: "main..HEAD~1", Checkout: "a"}, Target{Kind: OfRange, Name: "main..HEAD~1", checkout: "b"}, false},
		{Subject{Kind: OfRange, Name: "main..a/b"}, Target{Kind: OfRange, Name: "main..a-b"}, false},
	} {
		if c.was.Is(c.now) != c.same {
			t.Errorf("%+v and %+v: want same to be %t", c.was, c.now, c.same)
		}
	}
}
