package diff

import "testing"

func TestALineIsFollowedToAnotherFile(t *testing.T) {
	files := Parse(`diff --git a/same.go b/other.go
similarity index 100%
rename from same.go
rename to other.go
diff --git a/cart.go b/basket.go
similarity index 90%
rename from cart.go
rename to basket.go
--- a/cart.go
+++ b/basket.go
@@ -3,3 +3,4 @@
 three
-four
+FOUR
+more
 five
diff --git a/big.go b/big.go
--- a/big.go
+++ b/big.go
@@ -1,3 +1,1 @@
 stays
-goes
-ends
diff --git a/part.go b/part.go
new file mode 100644
--- /dev/null
+++ b/part.go
@@ -0,0 +1,2 @@
+package part
+	goes
`)
	for _, c := range []struct {
		from, to Place
		moved    bool
	}{
		{Place{"same.go", 7}, Place{"other.go", 7}, true},
		{Place{"cart.go", 0}, Place{"basket.go", 0}, true},
		{Place{"cart.go", 1}, Place{"basket.go", 1}, true},
		{Place{"cart.go", 4}, Place{"basket.go", 4}, false},
		{Place{"cart.go", 5}, Place{"basket.go", 6}, true},
		{Place{"cart.go", 50}, Place{"basket.go", 51}, true},
		{Place{"big.go", 1}, Place{"big.go", 1}, false},
		{Place{"big.go", 2}, Place{"part.go", 2}, true},
		{Place{"big.go", 3}, Place{"big.go", 3}, false},
		{Place{"else.go", 3}, Place{"else.go", 3}, false},
	} {
		if to, moved := Moved(files, c.from); to != c.to || moved != c.moved {
			t.Errorf("%v: at %v, moved %t", c.from, to, moved)
		}
	}
	if !files[0].OnlyRenamed() || files[1].OnlyRenamed() {
		t.Error("only the first file is no more than renamed")
	}
}
