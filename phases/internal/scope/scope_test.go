package scope

import (
	"testing"

	"okstra/schemas"
)

func TestAQueryOfAServerPassesEveryScope(t *testing.T) {
	shop := Scope{Paths: []string{"shop"}}
	if !shop.Holds(schemas.Citation{Path: "mcp:db/orders"}) || shop.Holds(schemas.Citation{Path: "db/orders"}) {
		t.Error("a query should pass, and a file outside should not")
	}
}

func TestAScopeCoversItsPathsLessWhatIsLeftOut(t *testing.T) {
	for _, c := range []struct {
		scope, exclude, file string
		want                 bool
	}{
		{".", "", "main.go", true},
		{"shop", "", "shop/cart/cart.go", true},
		{"shop", "", "shopping/list.go", false},
		{"web, shop/cart.go", "", "shop/cart.go", true},
		{"shop/cart.go", "", "shop/tax.go", false},
		{".", "vendor", "web/vendor/lib/a.js", false},
		{".", "vendor/", "vendors/a.go", true},
		{".", "*.pb.go", "api/v1/shop.pb.go", false},
		{".", "**/*_test.go", "shop/cart_test.go", false},
		{".", "shop/gen", "shop/gen/wire.go", false},
		{".", "shop/gen", "web/shop/gen/wire.go", true},
		{".", "**/shop/gen", "web/shop/gen/wire.go", false},
		{".", "shop/**", "shop/gen/wire.go", false},
		{".", "app/[id]", "app/[id]/page.tsx", false},
		{"shop/gen", "shop", "shop/gen/wire.go", false},
	} {
		if got := (Scope{Paths: Split(c.scope), Exclude: Split(c.exclude)}).Covers(c.file); got != c.want {
			t.Errorf("scope %q without %q covers %s: %t", c.scope, c.exclude, c.file, got)
		}
	}
}
