// A value of a YAML file. An accessor that finds the wrong type notes a mistake and returns a zero value.

package source

import (
	"fmt"
	"slices"
	"strings"
)

// A Place is a line of a file.
type Place struct {
	file *File
	line int
}

func (p Place) String() string {
	return fmt.Sprintf("%s:%d", p.file.Name, p.line)
}

// Failf notes a mistake here, for [File.Err].
func (p Place) Failf(format string, args ...any) {
	if found := (mistake{p.line, fmt.Sprintf(format, args...)}); !slices.Contains(p.file.mistakes, found) {
		p.file.mistakes = append(p.file.mistakes, found)
	}
}

// A Node is a map, a list, a scalar or null.
type Node struct {
	Place
	// Name is the key that it lies under.
	Name          string
	IsMap, IsList bool
	// Scalar is a string, bool, int64 or float64, or nil.
	Scalar any

	items          []*Node
	isLiteralBlock bool
}

// IsNull is also true for a key that is absent.
func (n *Node) IsNull() bool {
	return !n.IsMap && !n.IsList && n.Scalar == nil
}

// Fields returns the values of a map in their written order. Null counts as empty.
func (n *Node) Fields() []*Node {
	return n.itemsIf(n.IsMap, "a map")
}

// Items returns those of a list. Null counts as empty.
func (n *Node) Items() []*Node {
	return n.itemsIf(n.IsList, "a list")
}

func (n *Node) itemsIf(fits bool, what string) []*Node {
	if !fits && !n.IsNull() {
		n.Failf("%s must be %s", n.Name, what)
		return nil
	}
	return n.items
}

func (n *Node) index(key string) int {
	return slices.IndexFunc(n.Fields(), func(field *Node) bool { return field.Name == key })
}

// Get returns a null node at the map's own line for a key that is absent.
func (n *Node) Get(key string) *Node {
	if at := n.index(key); at >= 0 {
		return n.items[at]
	}
	return &Node{Place: n.Place, Name: key}
}

// Need is Get for a key that must have a value.
func (n *Node) Need(key string) *Node {
	field := n.Get(key)
	if n.IsMap && (field.IsNull() || field.Scalar == "") {
		field.Failf("%s needs %s", n.Name, key)
	}
	return field
}

// Without returns a map less these keys.
func (n *Node) Without(keys ...string) *Node {
	rest := &Node{Place: n.Place, Name: n.Name, IsMap: true}
	rest.items = slices.DeleteFunc(slices.Clone(n.Fields()), func(it *Node) bool { return slices.Contains(keys, it.Name) })
	return rest
}

// Allow notes each key of the map that is not one of these.
func (n *Node) Allow(keys ...string) {
	for _, field := range n.Without(keys...).items {
		field.Failf("%s has the unknown key %q. Its keys are %s", n.Name, field.Name, strings.Join(keys, ", "))
	}
}

// Text returns a string. Null counts as empty.
func (n *Node) Text() string {
	text, isText := n.Scalar.(string)
	if !isText && !n.IsNull() {
		n.Failf("%s must be text", n.Name)
	}
	return text
}

// Texts returns a list of strings.
func (n *Node) Texts() (texts []string) {
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// PlaceAt returns the line of an offset into the text. Only a literal block keeps its line breaks.
func (n *Node) PlaceAt(offset int) Place {
	if !n.isLiteralBlock {
		return n.Place
	}
	return Place{n.file, n.line + 1 + strings.Count(n.Text()[:offset], "\n")}
}
