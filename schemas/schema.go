// Package schemas holds the Go types of what workers answer and what reports
// say, and derives from each answer type its JSON Schema and its decoder.
//
// Answer types use five struct tags: json for the key, doc for what the model is told about it,
// main:"true" for the key without which an answer is invalid, lenient:"true" for one whose value is
// dropped if it does not fit, and apart:"true" for one that is no part of an answer.
package schemas

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"okstra/internal/list"
)

// Version is the schemaVersion of the files that this okstra writes.
const Version = 1

// An enum is a string type with a closed set of values.
type enum interface{ values() []string }

// Values returns the values that the type of v allows, or nil if that is no closed set.
func Values(v any) []string {
	if e, ok := v.(enum); ok {
		return e.values()
	}
	return nil
}

// A Schema describes an answer. It marshals as a JSON Schema in the strict
// subset that model servers accept: every key required, no other keys allowed.
type Schema struct {
	kind   string
	doc    string
	values []string
	items  *Schema
	fields []field
}

type field struct {
	name    string
	main    bool
	lenient bool
	schema  *Schema
}

// For returns the schema of T, which is built from structs, slices, strings, ints and bools.
func For[T any]() *Schema { return schemaOf(reflect.TypeFor[T]()) }

func schemaOf(t reflect.Type) *Schema {
	if t == reflect.TypeFor[Resources]() {
		return For[[]Resource]()
	}
	switch t.Kind() {
	case reflect.String:
		if e, ok := reflect.Zero(t).Interface().(enum); ok {
			return &Schema{kind: "string", values: e.values()}
		}
		return &Schema{kind: "string"}
	case reflect.Int:
		return &Schema{kind: "integer"}
	case reflect.Bool:
		return &Schema{kind: "boolean"}
	case reflect.Slice:
		return &Schema{kind: "array", items: schemaOf(t.Elem())}
	case reflect.Struct:
		return &Schema{kind: "object", fields: fieldsOf(t)}
	default:
		panic(fmt.Sprintf("schemas: an answer cannot hold a %s", t))
	}
}

func fieldsOf(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || f.Tag.Get("apart") == "true" {
			continue
		}
		schema := schemaOf(f.Type)
		schema.doc = f.Tag.Get("doc")
		if value := f.Tag.Get("also"); value != "" { // one that its enum has in this answer alone
			schema.values = append(schema.values, value)
		}
		fields = append(fields, field{name: name, main: f.Tag.Get("main") == "true", lenient: f.Tag.Get("lenient") == "true", schema: schema})
	}
	return fields
}

// Holds reports whether an answer has the key at its top.
func (s *Schema) Holds(key string) bool {
	return slices.ContainsFunc(s.fields, func(f field) bool { return f.name == key })
}

// MarshalJSON writes the JSON Schema.
func (s *Schema) MarshalJSON() ([]byte, error) {
	out := struct {
		Type       string      `json:"type"`
		Doc        string      `json:"description,omitempty"`
		Enum       []string    `json:"enum,omitempty"`
		Items      *Schema     `json:"items,omitempty"`
		Properties *properties `json:"properties,omitempty"`
		Required   []string    `json:"required,omitzero"`
		Additional *bool       `json:"additionalProperties,omitempty"`
	}{Type: s.kind, Doc: s.doc, Enum: s.values, Items: s.items}
	if s.kind == "object" {
		out.Properties, out.Required, out.Additional = new(properties(s.fields)), []string{}, new(false)
		for _, f := range s.fields {
			out.Required = append(out.Required, f.name)
		}
	}
	return json.Marshal(out)
}

// properties keeps the keys in order, since a model fills them in as they come.
type properties []field

func (p properties) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(p))
	for i, f := range p {
		schema, err := json.Marshal(f.schema)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%q:%s", f.name, schema)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// Shape sketches an answer for a prompt, in a fraction of the JSON Schema's length.
func (s *Schema) Shape() string {
	switch s.kind {
	case "object":
		members := list.Map(s.fields, func(f field) string { return fmt.Sprintf("%q: %s", f.name, f.schema.Shape()) })
		return "{" + strings.Join(members, ", ") + "}"
	case "array":
		items := *s.items
		if items.kind == "string" {
			items.doc = s.doc
		}
		return "[" + items.Shape() + "]"
	case "string":
		if s.values != nil {
			return `"` + strings.Join(s.values, "|") + `"`
		}
		return `"` + s.doc + `"`
	case "integer":
		return "1"
	default:
		return "false"
	}
}
