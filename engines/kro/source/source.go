// Package source reads YAML as kubectl does, and collects the mistakes found in it with their lines.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxDepth = 200
	// maxNodes bounds what aliases may expand to.
	maxNodes      = 1_000_000
	mistakesShown = 10
)

// A File holds the documents of one YAML file, and the mistakes that their readers have found.
type File struct {
	Name      string
	Documents []*Node
	mistakes  []mistake
	nodes     int
}

type mistake struct {
	line int
	text string
}

// Parse leaves out empty documents.
func Parse(name string, text []byte) (*File, error) {
	file := &File{Name: name}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err == io.EOF {
			return file, file.Err()
		} else if err != nil {
			message := strings.TrimPrefix(err.Error(), "yaml: ")
			if rest, hasLine := strings.CutPrefix(message, "line "); hasLine {
				return nil, fmt.Errorf("%s:%s", name, rest)
			}
			return nil, fmt.Errorf("%s: %s", name, message)
		}
		if root := file.convert(document.Content[0], "the document", 0); !root.IsNull() {
			file.Documents = append(file.Documents, root)
		}
	}
}

// Err lists the mistakes so far, by line.
func (f *File) Err() error {
	if len(f.mistakes) == 0 {
		return nil
	}
	slices.SortStableFunc(f.mistakes, func(a, b mistake) int { return a.line - b.line })
	var lines []string
	for _, it := range f.mistakes[:min(len(f.mistakes), mistakesShown)] {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", f.Name, it.line, it.text))
	}
	if more := len(f.mistakes) - mistakesShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (f *File) convert(from *yaml.Node, name string, depth int) *Node {
	node := &Node{Place: Place{f, from.Line}, Name: name, isLiteralBlock: from.Style&yaml.LiteralStyle != 0}
	if f.nodes++; depth > maxDepth || f.nodes > maxNodes {
		if len(f.mistakes) == 0 {
			node.Failf("this is nested too deeply, or its aliases expand to too much")
		}
		return node
	}
	switch from.Kind {
	case yaml.AliasNode:
		return f.convert(from.Alias, name, depth+1)
	case yaml.SequenceNode:
		node.IsList = true
		for _, item := range from.Content {
			node.items = append(node.items, f.convert(item, "an item of "+name, depth+1))
		}
	case yaml.MappingNode:
		node.IsMap = true
		for pair := range slices.Chunk(from.Content, 2) {
			node.add(pair[0], f.convert(pair[1], pair[0].Value, depth+1))
		}
	default:
		node.Scalar = scalar(from, node.Place)
	}
	return node
}

// add lets the last of two equal keys win, and an own key win over a merged one.
func (n *Node) add(key *yaml.Node, value *Node) {
	switch at := n.index(key.Value); {
	case key.Kind != yaml.ScalarNode:
		value.Failf("a key must be text")
	case key.Tag == "!!merge":
		merged := []*Node{value}
		if value.IsList {
			merged = value.items
		}
		for _, other := range merged {
			for _, field := range other.Fields() {
				if n.index(field.Name) < 0 {
					n.items = append(n.items, field)
				}
			}
		}
	case at >= 0:
		n.items[at] = value
	default:
		if value.IsMap || value.IsList {
			value.line = key.Line
		}
		n.items = append(n.items, value)
	}
}

// scalar follows YAML 1.1 for booleans, since a graph that works under kro went through kubectl.
func scalar(from *yaml.Node, place Place) any {
	if from.Style == 0 {
		switch from.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return true
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return false
		}
	}
	if from.Tag == "!!str" || from.Tag == "!!timestamp" {
		return from.Value
	}
	var value any
	err := from.Decode(&value)
	switch number := value.(type) {
	case int:
		return int64(number)
	case uint64:
		err = errors.New("it is too large")
	case float64:
		if math.IsNaN(number) || math.IsInf(number, 0) {
			err = errors.New("JSON has no such number")
		}
	}
	if err != nil {
		place.Failf("cannot read %s: %v", from.Value, err)
	}
	return value
}
